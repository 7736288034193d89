package store

import (
	"context"
	"time"

	"github.com/reachflow/reachflow/internal/callbacks"
	"github.com/reachflow/reachflow/internal/runs"
)

var callbackClaim = claim[callbacks.Callback]{
	table: `callbacks`, key: `run_id`, held: `due_at`,
	due: `EXISTS (SELECT 1 FROM runs WHERE runs.id = callbacks.run_id AND (runs.ending IS NOT NULL
		OR callbacks.seen < runs.last_event AND EXISTS (SELECT 1 FROM questions WHERE questions.run_id = runs.id AND NOT closed)))`,
	columns: `namespace, run_id, url, seen, trying, failures, due_at`,
	scan: func(row scanner) (c callbacks.Callback, err error) {
		err = row.Scan(&c.Namespace, &c.RunID, &c.URL, &c.Seen, &c.Trying, &c.Failures, moment{&c.Due})
		return c, err
	},
}

func insertCallback(q session, r runs.Run) error {
	if r.CallbackURL == "" {
		return nil
	}
	return q.exec(`INSERT INTO callbacks (run_id, namespace, url) VALUES ($1, $2, $3)`, r.ID, r.Namespace, []byte(r.CallbackURL))
}

// ClaimCallbacks implements callbacks.Store.
func (s *Store) ClaimCallbacks(ctx context.Context, now, until time.Time, limit int) ([]callbacks.Callback, error) {
	return callbackClaim.take(ctx, s, now, until, limit)
}

// ReleaseCallback implements callbacks.Store.
func (s *Store) ReleaseCallback(ctx context.Context, c callbacks.Callback, claim time.Time) error {
	return s.write(ctx, "recording a callback", func(q session) error {
		if c.Finished {
			return q.exec(`DELETE FROM callbacks WHERE run_id = $1`, c.RunID)
		}
		return q.exec(`UPDATE callbacks SET seen = $1, trying = $2, failures = $3, due_at = $4 WHERE run_id = $5 AND due_at = $6`,
			c.Seen, c.Trying, c.Failures, c.Due, c.RunID, claim)
	})
}
