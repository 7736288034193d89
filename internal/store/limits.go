package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/reachflow/reachflow/internal/limits"
)

func gate(s limits.Skill) string { return s.Name + "@" + s.Version }

// BookTurn implements limits.Store.
func (s *Store) BookTurn(ctx context.Context, skill limits.Skill, now, latest time.Time, gap time.Duration) (at time.Time, ok bool, err error) {
	gap = max(gap, time.Microsecond)
	err = s.write(ctx, "booking a call under a rate limit", func(q session) error {
		err := q.row(`INSERT INTO gates (namespace, skill, next_turn) VALUES ($1, $2, $3)
			ON CONFLICT (namespace, skill) DO UPDATE
			SET next_turn = CASE WHEN gates.next_turn + $4 > $3 THEN gates.next_turn + $4 ELSE $3 END
			WHERE gates.next_turn <= $5 RETURNING next_turn`,
			skill.Namespace, gate(skill), now.Add(gap), gap.Microseconds(), latest).Scan(moment{&at})
		if ok = err == nil; errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		return err
	})
	return at.Add(-gap), ok, err
}

// TakeSlot implements limits.Store.
func (s *Store) TakeSlot(ctx context.Context, slot limits.Slot, limit int) (ok bool, err error) {
	err = s.transact(ctx, "taking a place at an instance", func(q session) error {
		if err := q.exec(`INSERT INTO gates (namespace, skill, next_turn) VALUES ($1, $2, 0)
			ON CONFLICT (namespace, skill) DO UPDATE SET next_turn = gates.next_turn`, slot.Namespace, gate(slot.Skill)); err != nil {
			return err
		}
		if err := q.exec(`DELETE FROM slots WHERE namespace = $1 AND skill = $2 AND (holder = $3 OR instance = $4 AND (expires < $5
			OR EXISTS (SELECT 1 FROM runs WHERE runs.id = slots.run_id AND runs.ending IS NOT NULL)))`,
			slot.Namespace, gate(slot.Skill), slot.Holder, slot.Instance, time.Now()); err != nil {
			return err
		}
		var held int
		err := q.row(`SELECT count(*) FROM slots WHERE namespace = $1 AND skill = $2 AND instance = $3`,
			slot.Namespace, gate(slot.Skill), slot.Instance).Scan(&held)
		if ok = held < limit; err != nil || !ok {
			return err
		}
		return q.exec(`INSERT INTO slots (namespace, holder, skill, instance, run_id, expires) VALUES ($1, $2, $3, $4, $5, $6)`,
			slot.Namespace, slot.Holder, gate(slot.Skill), slot.Instance, slot.RunID, slot.Expires)
	})
	return ok && err == nil, err
}

// FreeSlot implements limits.Store.
func (s *Store) FreeSlot(ctx context.Context, namespace, holder string) error {
	return s.write(ctx, "leaving an instance", func(q session) error {
		return q.exec(`DELETE FROM slots WHERE namespace = $1 AND holder = $2`, namespace, holder)
	})
}
