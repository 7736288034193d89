package api_test

import (
	"iter"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmaxmax/go-sse"

	"github.com/reachflow/reachflow/client"
)

func TestWatchPushesChanges(t *testing.T) {
	h := newHarness(t)
	h.parrot("stable", "")
	c, err := client.New(h.url, client.Options{})
	require.NoError(t, err)
	next, stop := iter.Pull2(c.Watch(t.Context()))
	defer stop()
	receive := func(kind string) client.Change {
		t.Helper()
		change, err, _ := next()
		require.NoError(t, err)
		require.Equal(t, kind, change.Type)
		return change
	}
	receive("reset")
	assert.Equal(t, "stable", receive("skill").Skill.Versions[0].Instances[0].ID)
	receive("synced")

	expect[any](h, 200, "POST ^/api/v1/namespaces/other/agents", byURL(serveEcho(t, "crow", "").URL))
	_, err = c.SetRoute(t.Context(), "echo", client.Route{Weights: map[string]int{"stable": 5}})
	require.NoError(t, err)
	assert.Equal(t, 5, receive("skill").Skill.Weights["stable"])
	receive("synced")

	require.NoError(t, c.RemoveAgent(t.Context(), "parrot"))
	assert.Equal(t, "echo", receive("removed").ID)
}

func TestWatchResumes(t *testing.T) {
	h := newHarness(t)
	h.parrot("stable", "")
	catchUp := func(after string) (types, ids []string) {
		resp := h.send("GET /watch", "", "Last-Event-ID", after)
		defer func() { _ = resp.Body.Close() }()
		for e, err := range sse.Read(resp.Body, nil) {
			require.NoError(t, err)
			if types, ids = append(types, e.Type), append(ids, e.LastEventID); e.Type == "synced" {
				break
			}
		}
		return types, ids
	}
	all, ids := catchUp("")
	require.Equal(t, []string{"reset", "skill", "synced"}, all)
	for after, want := range map[string][]string{ids[1]: all, "nonsense": all, ids[2]: {"synced"}} {
		types, _ := catchUp(after)
		assert.Equal(t, want, types, after)
	}
	expect[any](h, 204, "PUT /agents/parrot/drain", `{"draining": true}`)
	types, _ := catchUp(ids[2])
	assert.Equal(t, []string{"skill", "synced"}, types)
}
