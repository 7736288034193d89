package store

import (
	"context"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/secrets"
)

const selectSecrets = `SELECT namespace, name, sealed, updated_at FROM secrets `

func scanSecret(row scanner) (s secrets.Secret, err error) {
	err = row.Scan(&s.Namespace, &s.Name, &s.Sealed, moment{&s.UpdatedAt})
	return s, err
}

func noSecret(namespace, name string) error {
	return fault.NotFound.Errorf("namespace %q has no secret %.200q", namespace, name)
}

// PutSecret adds a secret, or replaces it.
func (s *Store) PutSecret(ctx context.Context, secret secrets.Secret) error {
	return s.write(ctx, "saving a secret", func(q session) error {
		return q.exec(`INSERT INTO secrets (namespace, name, key_id, sealed, updated_at) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (namespace, name) DO UPDATE SET key_id = excluded.key_id, sealed = excluded.sealed, updated_at = excluded.updated_at`,
			secret.Namespace, secret.Name, secret.KeyID(), secret.Sealed, secret.UpdatedAt)
	})
}

// Secret returns one secret, or a fault.NotFound.
func (s *Store) Secret(ctx context.Context, namespace, name string) (secret secrets.Secret, err error) {
	err = s.read(ctx, "reading a secret", func(q session) error {
		secret, err = scanSecret(q.row(selectSecrets+`WHERE namespace = $1 AND name = $2`, namespace, name))
		return orMissing(err, noSecret(namespace, name))
	})
	return secret, err
}

// Secrets lists a namespace's secrets by name, from the one that follows after.
func (s *Store) Secrets(ctx context.Context, namespace, after string, limit int) ([]secrets.Secret, error) {
	return s.secretsWhere(ctx, `namespace = $1 AND name > $2 ORDER BY name LIMIT $3`, namespace, after, limit)
}

// SecretsNotUnder lists, over all namespaces, the secrets that another key encrypted.
func (s *Store) SecretsNotUnder(ctx context.Context, keyID string) ([]secrets.Secret, error) {
	return s.secretsWhere(ctx, `key_id <> $1`, keyID)
}

func (s *Store) secretsWhere(ctx context.Context, condition string, args ...any) (found []secrets.Secret, err error) {
	err = s.read(ctx, "listing secrets", func(q session) error {
		found, err = list(q, scanSecret, selectSecrets+"WHERE "+condition, args...)
		return err
	})
	return found, err
}

// ResealSecret replaces a secret's encrypted form, unless it has changed since old was read.
func (s *Store) ResealSecret(ctx context.Context, old secrets.Secret, sealed []byte) error {
	return s.write(ctx, "encrypting a secret with the new master key", func(q session) error {
		return q.exec(`UPDATE secrets SET key_id = $1, sealed = $2 WHERE namespace = $3 AND name = $4 AND sealed = $5`,
			secrets.Secret{Sealed: sealed}.KeyID(), sealed, old.Namespace, old.Name, old.Sealed)
	})
}

// DeleteSecret removes a secret, or returns a fault.NotFound.
func (s *Store) DeleteSecret(ctx context.Context, namespace, name string) error {
	return s.write(ctx, "deleting a secret", func(q session) error {
		deleted, err := q.changes(`DELETE FROM secrets WHERE namespace = $1 AND name = $2`, namespace, name)
		if err == nil && !deleted {
			return noSecret(namespace, name)
		}
		return err
	})
}
