package workflows_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/plan"
)

func stored(t *testing.T, text string) (flow *plan.Flow) {
	require.NoError(t, json.Unmarshal([]byte(text), &flow))
	return flow
}

func TestAPolicySpansPages(t *testing.T) {
	t.Parallel()
	const flow = `{"name": "test", "steps": [
		{"name": "base", "has_id": true, "kind": "set", "set": 10},
		{"name": "each", "has_id": true, "kind": "foreach", "foreach": {"list": "${{ 0..2999 }}", "as": "n"}, "policy": %s, "steps": [
			{"name": "bad", "kind": "fail", "if": "${{ n %% 1000 == 999 }}", "fail": {"message": "no"}},
			{"name": "sum", "kind": "set", "set": "${{ n + steps.base.output + input.more }}"}]}],
		"output": "${{ [len(steps.each.output), steps.each.output[2500], steps.each.output[2998], steps.each.results[1999].status] }}"}`
	for policy, want := range map[string]string{
		`{"tolerate": 3}`:                  `[3000,2511,3009,"failed"]`,
		`{"tolerate": 2}`:                  "each[2999].bad",
		`{"race": 2499, "concurrency": 1}`: `[3000,2511,null,"failed"]`,
	} {
		w := &world{}
		w.interpret(t, stored(t, fmt.Sprintf(flow, policy)), map[string]any{"more": 1}, 0)
		require.Greater(t, w.children, 1)
		if w.ending.Error != nil {
			require.Equal(t, want, w.ending.Error.Step, w.ending.Error.Message)
		} else {
			require.Equal(t, want, string(w.ending.Output.Data))
		}
	}
}

func TestCompensationSpansPages(t *testing.T) {
	t.Parallel()
	w := &world{}
	w.interpret(t, stored(t, `{"name": "test", "steps": [
		{"name": "rounds", "kind": "loop", "loop": {"max": 5000}, "steps": [
			{"name": "count", "has_id": true, "kind": "set", "set": "${{ (previous.count?.output ?? 0) + 1 }}"},
			{"name": "mark", "kind": "set", "set": 1, "if": "${{ loop.round % 500 == 0 }}", "compensate": [
				{"name": "undo", "kind": "call", "call": {"skill": "undo", "text": "${{ steps.count.output }}"}}]},
			{"name": "stop", "kind": "fail", "if": "${{ steps.count.output == 2200 }}", "fail": {"message": "no"}}]}]}`), nil, 0)
	require.Equal(t, "rounds[2200].stop", w.ending.Error.Step, w.ending.Error.Message)
	require.Empty(t, w.ending.CleanupErrors)
	require.Greater(t, w.children, 3)
	require.Equal(t, "rounds[2000].undo rounds[1500].undo rounds[1000].undo rounds[500].undo", w.called())
	require.Equal(t, `"2000"`, string(w.calls[0].Text.Data))
}
