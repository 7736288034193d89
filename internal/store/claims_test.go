package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/callbacks"
	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/runs"
	"github.com/reachflow/reachflow/internal/schedules"
	"github.com/reachflow/reachflow/internal/store"
)

func TestClaimingSchedules(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		ctx, now := t.Context(), time.Now()
		claimAfter := func(d time.Duration) []schedules.Record {
			now = now.Add(d)
			return must(s.ClaimSchedules(ctx, now, now.Add(time.Minute), 10))
		}
		settle := func(r schedules.Record) error {
			claim := r.Held
			r.Version, r.IDs, r.Held, r.Recheck = 1, []string{"a"}, now, now.Add(time.Hour)
			return s.SaveSchedules(ctx, r, claim)
		}
		_, _, err := s.SaveFlow(ctx, runs.Flow{Origin: protocol.Origin{Namespace: "n"}, Name: "f", Source: "x", Plan: &plan.Flow{}}, true)
		require.NoError(t, err)
		abandoned := claimAfter(0)[0]
		require.Empty(t, claimAfter(time.Second), "it is held")
		taken := claimAfter(time.Minute)[0]
		require.ErrorIs(t, settle(abandoned), fault.Conflict)
		require.NoError(t, settle(taken))
		require.Empty(t, claimAfter(time.Minute), "it is aligned")
		require.NoError(t, settle(claimAfter(time.Hour)[0]))
		require.NoError(t, s.DeleteFlow(ctx, "n", "f"))
		require.Equal(t, []string{"a"}, claimAfter(time.Second)[0].IDs)
	})
}

func TestClaimingCallbacks(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		ctx, now := t.Context(), time.Now()
		claim := func() []callbacks.Callback { return must(s.ClaimCallbacks(ctx, now, now.Add(time.Minute), 10)) }
		run := runs.Run{RunRef: protocol.RunRef{Origin: protocol.Origin{Namespace: "n"}, ID: "r"}, Flow: "f", CallbackURL: "url"}
		_, _, err := s.InsertRun(ctx, run)
		require.NoError(t, err)
		require.Empty(t, claim(), "there is nothing to tell")
		require.NoError(t, s.CloseRun(ctx, "n", "r", protocol.Ending{Status: protocol.Canceled, At: now}))
		c := claim()[0]
		require.Equal(t, "url", c.URL)
		require.Empty(t, claim(), "it is held")
		held := c.Due
		c.Trying, c.Failures, c.Due = "r_ended", 1, now
		require.NoError(t, s.ReleaseCallback(ctx, c, held))
		c = claim()[0]
		require.Equal(t, 1, c.Failures)
		c.Finished, now = true, now.Add(time.Hour)
		require.NoError(t, s.ReleaseCallback(ctx, c, c.Due))
		require.Empty(t, claim())
	})
}
