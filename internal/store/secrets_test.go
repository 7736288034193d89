package store_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/secrets"
	"github.com/reachflow/reachflow/internal/store"
)

func TestResealingKeepsANewerSecret(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		old := secrets.Secret{Namespace: ns, Name: "a", Sealed: []byte("1111111111111111" + awkward), UpdatedAt: noon}
		newer := old
		newer.Sealed = []byte("2222222222222222" + awkward)
		require.NoError(t, s.PutSecret(t.Context(), old))
		require.NoError(t, s.ResealSecret(t.Context(), old, newer.Sealed))
		assert.Empty(t, must(s.SecretsNotUnder(t.Context(), newer.KeyID())))
		require.NoError(t, s.ResealSecret(t.Context(), old, []byte("stale")))
		assert.Equal(t, []secrets.Secret{newer}, must(s.Secrets(t.Context(), ns, "", 10)))

		require.NoError(t, s.PutSecret(t.Context(), old))
		assert.Equal(t, old, must(s.Secret(t.Context(), ns, "a")))
		assert.ErrorIs(t, s.DeleteSecret(t.Context(), "other", "a"), fault.NotFound)
		assert.NoError(t, s.DeleteSecret(t.Context(), ns, "a"))
	})
}
