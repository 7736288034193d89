package store

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/reachflow/reachflow/internal/wakes"
)

func scanWake(row scanner) (w wakes.Wake, err error) {
	err = row.Scan(document{&w})
	return w, err
}

// oweWakes runs a statement that returns a wake column, and stores those wakes.
func oweWakes(q session, statement string, args ...any) ([]wakes.Wake, error) {
	owed, err := list(q, scanWake, statement, args...)
	if err != nil {
		return nil, err
	}
	rows := make([][]any, len(owed))
	for i := range owed {
		owed[i].ID = uuid.NewString()
		rows[i] = []any{owed[i].ID, time.Now(), document{owed[i]}}
	}
	return owed, q.insert(`INSERT INTO wakes (id, created_at, wake)`, rows, "")
}

// OwedWakes implements wakes.Store.
func (s *Store) OwedWakes(ctx context.Context, before time.Time, limit int) (owed []wakes.Wake, err error) {
	err = s.read(ctx, "listing the runs to wake", func(q session) error {
		owed, err = list(q, scanWake, `SELECT wake FROM wakes WHERE created_at < $1 ORDER BY created_at LIMIT $2`, before, limit)
		return err
	})
	return owed, err
}

// ForgetWake implements wakes.Store.
func (s *Store) ForgetWake(ctx context.Context, id string) error {
	return s.write(ctx, "noting that a run was woken", func(q session) error { return q.exec(`DELETE FROM wakes WHERE id = $1`, id) })
}
