package store_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/reachflow/reachflow/internal/limits"
	"github.com/reachflow/reachflow/internal/store"
)

var limited = limits.Skill{Namespace: ns, Name: "pay", Version: "v1"}

func TestTurnsAreSpacedAndNotBookedFarAhead(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		for i := range 4 {
			at, ok, err := s.BookTurn(t.Context(), limited, noon, noon.Add(2*time.Second), time.Second)
			assert.NoError(t, err)
			assert.Equal(t, i < 3, ok)
			assert.True(t, !ok || at.Equal(noon.Add(time.Duration(i)*time.Second)), at)
		}
		later := noon.Add(time.Hour)
		at, _, err := s.BookTurn(t.Context(), limited, later, later, time.Second)
		assert.NoError(t, err)
		assert.True(t, at.Equal(later), "an idle skill saves up no burst")
	})
}

func TestSlotsKeepToTheirLimit(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		take := func(holder string, lasts time.Duration) bool {
			return must(s.TakeSlot(t.Context(), limits.Slot{Skill: limited, Instance: "a", Holder: holder, Expires: time.Now().Add(lasts)}, 3))
		}
		assert.True(t, take("first", time.Hour))
		assert.True(t, take("expired", -time.Hour))
		var entered atomic.Int32
		var rivals sync.WaitGroup
		for i := range 8 {
			rivals.Go(func() {
				if take(fmt.Sprint(i), time.Hour) {
					entered.Add(1)
				}
			})
		}
		rivals.Wait()
		assert.EqualValues(t, 2, entered.Load())
		assert.True(t, take("first", time.Hour))
		assert.NoError(t, s.FreeSlot(t.Context(), ns, "first"))
		assert.True(t, take("last", time.Hour))
	})
}
