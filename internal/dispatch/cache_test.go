package dispatch_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/dispatch"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

func cachedCall(t *testing.T, d *dispatch.Dispatcher) protocol.Call {
	routed := d.Route(t.Context(), "ns", protocol.Target{Skill: "pay", ReadOnly: true, Cache: plan.Duration(time.Hour)})
	require.Nil(t, routed.Error)
	call := payment
	call.Route, call.Budgets = routed.Route, []protocol.Budget{{ID: "budget", Limits: plan.Limits{Calls: 1}}}
	return call
}

func TestAnAnswerIsReusedForTheSameInputOnly(t *testing.T) {
	b := newBank(t)
	b.release()
	d := b.worker(t, "")
	call := cachedCall(t, d)
	first := outcomeOf(t, d, call)
	require.False(t, first.Cached)

	call.Run.ID, call.Key = "another run", "another key"
	second := outcomeOf(t, d, call)
	require.True(t, second.Cached, "a hit needs no room in the budget")
	require.Equal(t, first.Answer(), second.Answer())
	require.Equal(t, "bank", second.Agent)
	require.EqualValues(t, 1, b.payments.Load())

	for name, change := range map[string]func(*protocol.Call){
		"with":         func(c *protocol.Call) { c.With.Data = json.RawMessage(`{}`) },
		"text":         func(c *protocol.Call) { c.Text.Data = json.RawMessage(`"hi"`) },
		"agent":        func(c *protocol.Call) { c.Route.Agent = "bank" },
		"caller":       func(c *protocol.Call) { c.Run.Caller = "other" },
		"conversation": func(c *protocol.Call) { c.Conversation = "chat" },
		"namespace":    func(c *protocol.Call) { c.Run.Namespace = "other" },
		"a retry":      func(c *protocol.Call) { c.Attempt = 2 },
		"too old":      func(c *protocol.Call) { c.Route.Cache = 1 },
	} {
		other := call
		change(&other)
		require.False(t, outcomeOf(t, d, other).Cached, name)
	}
}

func TestAParkedTasksAnswerIsCached(t *testing.T) {
	b := newBank(t)
	b.parkAfter = time.Millisecond
	d := b.worker(t, "")
	call := cachedCall(t, d)
	watched := call
	watched.Task, watched.With = outcomeOf(t, d, call).Open, protocol.Value{}
	require.NotNil(t, watched.Task)
	b.release()
	require.Eventually(t, func() bool {
		_, err := d.Watch(t.Context(), watched)
		return err == nil
	}, time.Minute, 10*time.Millisecond)
	again := outcomeOf(t, d, call)
	require.True(t, again.Cached)
	require.Contains(t, string(again.Text.Data), "9007199254740993")
}

func TestCacheNeedsAReadOnlySkill(t *testing.T) {
	routed := newBank(t).worker(t, "").Route(t.Context(), "ns", protocol.Target{Skill: "pay", Idempotent: true, Cache: plan.Duration(time.Hour)})
	require.Equal(t, plan.Denied, routed.Error.Type)
}
