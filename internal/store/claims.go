package store

import (
	"context"
	"time"
)

// claim says how the rows of a table are taken by one replica at a time.
type claim[T any] struct {
	table, key string
	// held is the column of the time until which a row is left alone, and due what else a row must meet.
	held, due string
	// also is more for the UPDATE to set, from a comma.
	also    string
	columns string
	scan    func(scanner) (T, error)
}

// take holds up to limit rows until a time. In due, $1 is now.
func (c claim[T]) take(ctx context.Context, s *Store, now, until time.Time, limit int) (claimed []T, err error) {
	free := c.held + ` <= $1 AND (` + c.due + `)`
	var waiting bool
	// Most polls find nothing, and must not queue for SQLite's one writer.
	err = s.read(ctx, "looking for due "+c.table, func(q session) error {
		return q.row(`SELECT EXISTS (SELECT 1 FROM `+c.table+` WHERE `+free+`)`, now).Scan(&waiting)
	})
	if !waiting {
		return nil, err
	}
	err = s.write(ctx, "claiming due "+c.table, func(q session) error {
		// PostgreSQL tests the outer condition again on a row that a rival has just taken.
		claimed, err = list(q, c.scan, `UPDATE `+c.table+` SET `+c.held+` = $2`+c.also+` WHERE `+c.held+` <= $1 AND (`+c.key+`) IN
			(SELECT `+c.key+` FROM `+c.table+` WHERE `+free+` ORDER BY `+c.held+` LIMIT $3) RETURNING `+c.columns, now, until, limit)
		return err
	})
	return claimed, err
}
