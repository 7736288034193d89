package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/dispatch"
	"github.com/reachflow/reachflow/internal/store"
)

func TestACachedAnswerLastsUntilItExpires(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		answer := dispatch.CachedAnswer{At: noon}
		for _, lasts := range []time.Duration{time.Hour, -time.Hour} {
			require.NoError(t, s.CacheAnswer(t.Context(), ns, "digest", answer, time.Now().Add(lasts)))
			found, err := s.CachedAnswer(t.Context(), ns, "digest")
			require.NoError(t, err)
			require.Equal(t, lasts > 0, found.At.Equal(noon))
		}
	})
}
