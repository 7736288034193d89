package store_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/store"
)

func TestValuesStayExactAndInTheirNamespace(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		data := bytes.Repeat([]byte(awkward), 1<<18)
		for range 2 {
			require.NoError(t, s.PutValue(t.Context(), ns, "h", data))
		}
		assert.True(t, bytes.Equal(data, must(s.GetValue(t.Context(), ns, "h"))))
		_, err := s.GetValue(t.Context(), "other", "h")
		assert.ErrorIs(t, err, fault.NotFound)
	})
}
