package store_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/runs"
	"github.com/reachflow/reachflow/internal/store"
)

func TestRunsAreFilteredAndCountedByLabel(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		ctx := t.Context()
		for id, labels := range map[string]map[string]string{"1": {"by": "人", "tier": "a"}, "2": {"by": "人"}, "3": {"by": "bot", "tier": "a"}, "4": nil} {
			ending := &protocol.Ending{Status: protocol.Succeeded, Labels: labels}
			assert.NoError(t, s.SaveJournal(ctx, protocol.Journal{Run: newRun(t, s, id), Ending: ending}))
		}
		both := must(s.Runs(ctx, ns, runs.Filter{Labels: map[string]string{"by": "人", "tier": "a"}}, "", 9))
		assert.Equal(t, []string{"a"}, each(both, func(r runs.Run) string { return r.Labels["tier"] }))
		assert.Equal(t, []runs.Count{{Value: "人", Runs: 2}, {Runs: 1}, {Value: "bot", Runs: 1}}, must(s.CountRuns(ctx, ns, runs.Filter{}, "by", 9)))
		assert.Empty(t, must(s.CountRuns(ctx, "other", runs.Filter{}, "by", 9)))
	})
}
