package client_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/client"
)

func announce(w http.ResponseWriter, kind, id string) {
	change := client.Change{Type: kind, ID: id}
	if kind == "skill" {
		change.Skill = &client.Skill{ID: id, DefaultVersion: "v1"}
	}
	data, _ := json.Marshal(change)
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
	w.(http.Flusher).Flush()
}

func TestDirectoryFollowsChangesAndOutlivesARefusal(t *testing.T) {
	connections := make(chan http.HandlerFunc, 1)
	c, _ := serve(t, client.Options{}, func(w http.ResponseWriter, r *http.Request) {
		select {
		case answer := <-connections:
			answer(w, r)
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	})
	_, err := c.Discover(t.Context())
	require.ErrorContains(t, err, "403")

	proceed := make(chan struct{})
	connections <- func(w http.ResponseWriter, _ *http.Request) {
		announce(w, "reset", "")
		announce(w, "skill", "b")
		announce(w, "skill", "a")
		announce(w, "synced", "")
		<-proceed
		announce(w, "removed", "a")
		announce(w, "skill", "c")
		announce(w, "synced", "")
		// This listing is cut short, and must never be seen.
		announce(w, "reset", "")
		announce(w, "skill", "half")
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	d, err := c.Discover(ctx)
	require.NoError(t, err)
	ids := func() (all string) {
		for _, s := range d.Skills() {
			all += s.ID
		}
		return all
	}
	assert.Equal(t, "ab", ids())
	close(proceed)
	require.Eventually(t, func() bool { return d.Err() != nil }, time.Minute, time.Millisecond)
	assert.Equal(t, "bc", ids())

	connections <- func(w http.ResponseWriter, r *http.Request) {
		announce(w, "reset", "")
		announce(w, "skill", "d")
		announce(w, "synced", "")
		<-r.Context().Done()
	}
	require.Eventually(t, func() bool { return d.Err() == nil }, time.Minute, time.Millisecond)
	assert.Equal(t, "d", ids())
}
