package store

import (
	"context"
	"strconv"
	"time"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/schedules"
)

var scheduleClaim = claim[schedules.Record]{
	table: `flows`, key: `namespace, name`, held: `schedules_held`,
	due:     `scheduled_version <> COALESCE(current_version, 0) OR schedule_ids IS NOT NULL AND schedules_recheck <= $1`,
	also:    `, scheduled_version = ` + strconv.Itoa(schedules.Unaligned),
	columns: `namespace, name, scheduled_version, schedule_ids, schedules_held, schedules_recheck`,
	scan: func(row scanner) (r schedules.Record, err error) {
		err = row.Scan(&r.Namespace, &r.Flow, &r.Version, document{&r.IDs}, moment{&r.Held}, moment{&r.Recheck})
		return r, err
	},
}

// ClaimSchedules implements schedules.Store.
func (s *Store) ClaimSchedules(ctx context.Context, now, until time.Time, limit int) ([]schedules.Record, error) {
	return scheduleClaim.take(ctx, s, now, until, limit)
}

// SaveSchedules implements schedules.Store.
func (s *Store) SaveSchedules(ctx context.Context, r schedules.Record, claim time.Time) error {
	return s.write(ctx, "recording a flow's schedules", func(q session) error {
		held, err := q.changes(`UPDATE flows SET scheduled_version = $1, schedule_ids = $2, schedules_held = $3, schedules_recheck = $4
			WHERE namespace = $5 AND name = $6 AND schedules_held = $7`,
			r.Version, document{r.IDs}, r.Held, r.Recheck, r.Namespace, r.Flow, claim)
		if err == nil && !held {
			return fault.Conflict.Errorf("another server has taken over the schedules of flow %q", r.Flow)
		}
		return err
	})
}
