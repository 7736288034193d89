package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/store"
)

func TestAZoneHasOneSeniorWorker(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		at := func(second time.Duration) time.Time { return noon.Add(second * time.Second) }
		senior := func(zone, worker string, second time.Duration) bool {
			return must(s.AttendZone(t.Context(), zone, worker, at(second), at(second+15)))
		}
		attended := func(second time.Duration) bool { return must(s.ZoneAttended(t.Context(), "plant", at(second))) }

		assert.True(t, senior("office", "c", 0))
		assert.False(t, attended(0))
		assert.True(t, senior("plant", "b", 0))
		assert.False(t, senior("plant", "a", 1))
		assert.True(t, senior("plant", "b", 5))
		assert.False(t, senior("plant", "a", 15))
		assert.True(t, senior("plant", "a", 20), "it takes over from one that lapsed")
		assert.False(t, senior("plant", "b", 21), "one that lapsed joins anew")

		require.NoError(t, s.LeaveZone(t.Context(), "plant", "a"))
		assert.True(t, senior("plant", "b", 22))
		assert.True(t, attended(36))
		assert.False(t, attended(37))
	})
}
