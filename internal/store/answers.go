package store

import (
	"context"
	"time"

	"github.com/reachflow/reachflow/internal/dispatch"
)

// CachedAnswer implements dispatch.AnswerStore.
func (s *Store) CachedAnswer(ctx context.Context, namespace, digest string) (a dispatch.CachedAnswer, err error) {
	err = s.read(ctx, "reading a cached answer", func(q session) error {
		return orMissing(q.row(`SELECT answer FROM cached_answers WHERE namespace = $1 AND digest = $2 AND expires > $3`,
			namespace, digest, time.Now()).Scan(document{&a}), nil)
	})
	return a, err
}

// CacheAnswer implements dispatch.AnswerStore.
func (s *Store) CacheAnswer(ctx context.Context, namespace, digest string, a dispatch.CachedAnswer, expires time.Time) error {
	return s.write(ctx, "caching an answer", func(q session) error {
		if err := q.exec(`INSERT INTO cached_answers (namespace, digest, expires, answer) VALUES ($1, $2, $3, $4)
			ON CONFLICT (namespace, digest) DO UPDATE SET expires = excluded.expires, answer = excluded.answer`,
			namespace, digest, expires, document{a}); err != nil {
			return err
		}
		return q.exec(`DELETE FROM cached_answers WHERE expires <= $1 AND (namespace, digest) IN
			(SELECT namespace, digest FROM cached_answers WHERE expires <= $1 ORDER BY expires LIMIT 10)`, time.Now())
	})
}
