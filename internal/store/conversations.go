package store

import (
	"context"
	"time"

	"github.com/reachflow/reachflow/internal/dispatch"
)

// Threads implements dispatch.ThreadStore.
func (s *Store) Threads(ctx context.Context, namespace, conversation string) (threads []dispatch.Thread, err error) {
	err = s.read(ctx, "reading a conversation", func(q session) error {
		threads, err = list(q, func(row scanner) (t dispatch.Thread, err error) {
			err = row.Scan(document{&t})
			return t, err
		},
			`SELECT thread FROM conversations WHERE namespace = $1 AND id = $2 ORDER BY updated_at DESC`, namespace, conversation)
		return err
	})
	return threads, err
}

// SaveThread implements dispatch.ThreadStore.
func (s *Store) SaveThread(ctx context.Context, namespace, conversation string, t dispatch.Thread) error {
	return s.write(ctx, "saving a conversation", func(q session) error {
		return q.exec(`INSERT INTO conversations (namespace, id, agent, updated_at, thread) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (namespace, id, agent) DO UPDATE SET updated_at = excluded.updated_at, thread = excluded.thread`,
			namespace, conversation, t.Agent, time.Now(), document{t})
	})
}
