package store

import (
	"context"
	"time"
)

// AttendZone counts a worker as present in a zone until a time, and tells whether it has been there the longest.
func (s *Store) AttendZone(ctx context.Context, zone, worker string, now, until time.Time) (senior bool, err error) {
	err = s.write(ctx, "noting a zone's worker", func(q session) error {
		// A worker that lapsed joins anew, so it does not displace the one that took over.
		if err := q.exec(`DELETE FROM zone_workers WHERE zone = $1 AND expires_at <= $2`, zone, now); err != nil {
			return err
		}
		if err := q.exec(`INSERT INTO zone_workers (zone, id, joined_at, expires_at) VALUES ($1, $2, $3, $4)
			ON CONFLICT (zone, id) DO UPDATE SET expires_at = excluded.expires_at`, zone, worker, now, until); err != nil {
			return err
		}
		return q.row(`SELECT id = $2 FROM zone_workers WHERE zone = $1 ORDER BY joined_at, id LIMIT 1`, zone, worker).Scan(&senior)
	})
	return senior, err
}

// LeaveZone ends a worker's presence before its time.
func (s *Store) LeaveZone(ctx context.Context, zone, worker string) error {
	return s.write(ctx, "removing a zone's worker", func(q session) error {
		return q.exec(`DELETE FROM zone_workers WHERE zone = $1 AND id = $2`, zone, worker)
	})
}

// ZoneAttended tells whether any worker is present in a zone.
func (s *Store) ZoneAttended(ctx context.Context, zone string, now time.Time) (attended bool, err error) {
	err = s.read(ctx, "looking for a zone's workers", func(q session) error {
		return q.row(`SELECT EXISTS (SELECT 1 FROM zone_workers WHERE zone = $1 AND expires_at > $2)`, zone, now).Scan(&attended)
	})
	return attended, err
}
