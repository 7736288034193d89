package store_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/runs"
	"github.com/reachflow/reachflow/internal/store"
)

func saveFlow(t *testing.T, s *store.Store, name, digest string, activate bool) (runs.Flow, bool) {
	f := runs.Flow{Origin: origin, Name: name, Digest: digest, Source: awkward, Plan: &plan.Flow{Name: name, Description: digest}}
	saved, created, err := s.SaveFlow(t.Context(), f, activate)
	assert.NoError(t, err)
	return saved, created
}

func versionOf(f runs.Flow) int { return f.Version }

func TestFlowVersions(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		ctx := t.Context()
		first, created := saveFlow(t, s, "f", "one", false)
		assert.True(t, created)
		assert.Equal(t, first, must(s.Flow(ctx, ns, "f", 0)))
		saveFlow(t, s, "f", "two", false)
		assert.Equal(t, 2, must(s.Flow(ctx, ns, "f", 0)).Version, "with none current, the latest")

		again, created := saveFlow(t, s, "f", "one", true)
		assert.False(t, created)
		assert.True(t, again.Current)
		saveFlow(t, s, "f", "three", false)
		assert.Equal(t, again, must(s.Flow(ctx, ns, "f", 0)))

		require.NoError(t, s.ActivateFlow(ctx, ns, "f", 2))
		assert.True(t, must(s.Flow(ctx, ns, "f", 2)).Current)
		assert.ErrorIs(t, s.ActivateFlow(ctx, ns, "f", 1<<30), fault.NotFound)
		assert.Equal(t, []int{3, 2}, each(must(s.FlowVersions(ctx, ns, "f", 0, 2)), versionOf))
		assert.Equal(t, []int{1}, each(must(s.FlowVersions(ctx, ns, "f", 2, 2)), versionOf))
		assert.Empty(t, must(s.FlowVersions(ctx, ns, "f", 1, 2)))
		_, err := s.Flow(ctx, "other", "f", 0)
		assert.ErrorIs(t, err, fault.NotFound)
		_, err = s.Flow(ctx, ns, awkward, 1<<30)
		assert.ErrorIs(t, err, fault.NotFound)
	})
}

func TestDeletedFlowKeepsItsPlansAndNumbers(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		ctx := t.Context()
		for _, name := range []string{"c", "a", "b", "d"} {
			saveFlow(t, s, name, "one", true)
		}
		require.NoError(t, s.DeleteFlow(ctx, ns, "b"))
		assert.ErrorIs(t, s.DeleteFlow(ctx, ns, "b"), fault.NotFound)
		assert.ErrorIs(t, s.ActivateFlow(ctx, ns, "b", 1), fault.NotFound)
		_, err := s.FlowVersions(ctx, ns, "b", 0, 10)
		assert.ErrorIs(t, err, fault.NotFound)
		assert.Equal(t, []string{"a", "c", "d"}, must(s.FlowNames(ctx, ns)))
		assert.Equal(t, []string{"c"}, each(must(s.Flows(ctx, ns, "a", 1)), func(f runs.Flow) string { return f.Name }))
		assert.Equal(t, "one", must(s.RunPlan(ctx, ns, "b", 1)).Description)

		saved, created := saveFlow(t, s, "b", "one", true)
		assert.True(t, created)
		assert.Equal(t, 2, saved.Version)
	})
}

func TestConcurrentSubmitsGetOneVersionEach(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		var submits sync.WaitGroup
		for i := range 12 {
			submits.Go(func() { saveFlow(t, s, "f", fmt.Sprint(i%4), true) })
		}
		submits.Wait()
		assert.Equal(t, []int{4, 3, 2, 1}, each(must(s.FlowVersions(t.Context(), ns, "f", 0, 20)), versionOf))
	})
}
