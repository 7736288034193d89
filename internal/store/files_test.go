package store_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/files"
	"github.com/reachflow/reachflow/internal/store"
)

func TestFilesStayExactAndInTheirNamespace(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		for id, data := range map[string]string{"binary": awkward, "empty": ""} {
			file := files.File{Name: "é.bin", MediaType: "a/b", Bytes: []byte(data)}
			for range 2 {
				require.NoError(t, s.PutFile(t.Context(), origin, id, file))
			}
			assert.Equal(t, file, must(s.File(t.Context(), ns, id)))
			_, err := s.File(t.Context(), "other", id)
			assert.ErrorIs(t, err, fault.NotFound)
		}
	})
}
