package e2e

import (
	"fmt"
	"iter"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/client"
)

// The delays are logged and not asserted, since a busy machine would fail the test.
func TestAChangeReachesEveryProcess(t *testing.T) {
	t.Parallel()
	c := postgresCluster(t)
	other := api{t: t, address: freeAddress(t)}
	launch(t, c.program("server", other.address), other.address)
	c.addWorker()
	c.addWorker()
	watcher, err := client.New(other.url(), client.Options{})
	require.NoError(t, err)
	next, stop := iter.Pull2(watcher.Watch(t.Context()))
	defer stop()
	_, err, _ = next()
	require.NoError(t, err)
	change := func(method, path, body string, shows func(client.Skill) bool) (made time.Time) {
		must[any](c.api, method, path, body)
		made = time.Now()
		for {
			seen, err, _ := next()
			require.NoError(t, err)
			if seen.ID == "echo" && seen.Skill != nil && shows(*seen.Skill) {
				t.Logf("%s %s was pushed by the other server after %s", method, path, time.Since(made))
				return made
			}
		}
	}
	for i, id := range []string{"blue", "green"} {
		change("POST", "/agents", fmt.Sprintf(`{"url": %q, "instance": %q, "tags": [%[2]q]}`, newEchoAgent(t).URL, id),
			func(s client.Skill) bool { return len(s.Versions[0].Instances) == i+1 })
	}
	c.submit("one", `steps: [{call: echo, text: x}]`)
	// Twelve runs at once are spread over both workers.
	allCallsGoTo := func(instance string, since time.Time) {
		var begun time.Time
		eventually(t, "every call goes to "+instance, func() bool {
			begun = time.Now()
			var ids []string
			for range 12 {
				ids = append(ids, other.trigger("one", "{}"))
			}
			all := must[client.Answer](other, "POST", "/skills/echo/calls", `{"text": "x"}`).Instance == instance
			for _, id := range ids {
				other.output(id)
				all = all && other.step(id, "echo").Attempts[0].Instance == instance
			}
			return all
		})
		t.Logf("all the runs begun %s after the change went to %s", begun.Sub(since), instance)
	}
	allCallsGoTo("green", change("PUT", "/skills/echo/route", `{"weights": {"green": 1, "blue": 0}}`,
		func(s client.Skill) bool { return s.Weights["green"] == 1 }))
	allCallsGoTo("blue", change("PUT", "/agents/echo/instances/green/drain", `{"draining": true}`, func(s client.Skill) bool {
		return s.Versions[0].Instances[0].State == "draining" || s.Versions[0].Instances[1].State == "draining"
	}))

	c.submit("pinned", `steps: [{call: echo, text: x, agent: echo, tags: "${{ input.tag }}", retry: {attempts: 1}}]`)
	require.Equal(t, `"x"`, c.output(c.trigger("pinned", `{"tag": "blue"}`)))
	require.Equal(t, "no_agent", c.ended(c.trigger("pinned", `{"tag": "green"}`)).Error.Type)
}
