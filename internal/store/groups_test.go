package store_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/groups"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/store"
)

// seatOf gives a seat of the run named by the key's first letter.
func seatOf(key string, limit int) protocol.Seat {
	return protocol.Seat{Run: protocol.RunRef{Origin: origin, ID: key[:1]}, Group: awkward, Limit: limit, Key: key, Workflow: key}
}

func TestAGroupServesRunsInTheOrderTheyCame(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		b := newBell(s)
		g := groups.New(s, b.Sender)
		enter := func(key string, limit int) bool { return must(g.Enter(t.Context(), seatOf(key, limit))) }
		leave := func(key string) []string {
			require.NoError(t, g.Leave(t.Context(), seatOf(key, 1)))
			return b.rung()
		}
		for _, id := range "abcdef" {
			newRun(t, s, string(id))
		}
		require.True(t, enter("a", 1))
		require.True(t, enter("a", 1), "a repeat")
		for _, key := range []string{"b", "b2", "c", "d", "e", "b"} {
			require.False(t, enter(key, 1), key)
		}
		require.False(t, enter("f", 2), "a higher limit does not jump the queue")
		require.True(t, enter("a-subflow", 1))
		elsewhere := seatOf("z", 1)
		elsewhere.Run.Namespace = "other"
		require.True(t, must(g.Enter(t.Context(), elsewhere)))

		require.Empty(t, leave("a-subflow"))
		require.ElementsMatch(t, []string{"b", "b2"}, leave("a"))
		require.Empty(t, leave("a"), "a repeat")
		require.True(t, enter("b", 1))
		require.Empty(t, leave("c"))

		cancelRun(t, s, "d")
		cancelRun(t, s, "b")
		require.NoError(t, g.Sweep(t.Context()))
		require.Equal(t, []string{"e", "f"}, b.rung())
		require.True(t, enter("e", 1))
	})
}

func TestAGroupHoldsItsLimitAgainstRivals(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		g := groups.New(s, newBell(s).Sender)
		var seated atomic.Int32
		var all sync.WaitGroup
		for i := range 16 {
			all.Go(func() {
				if must(g.Enter(t.Context(), seatOf(fmt.Sprintf("%x", i), 3))) {
					seated.Add(1)
				}
			})
		}
		all.Wait()
		require.EqualValues(t, 3, seated.Load())
	})
}
