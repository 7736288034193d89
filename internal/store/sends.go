package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/reachflow/reachflow/internal/dispatch"
	"github.com/reachflow/reachflow/internal/fault"
)

const sendColumns = ` run_id, closed, created_at, delivery `

func scanSend(id dispatch.SendID, row scanner) (dispatch.Send, error) {
	s := dispatch.Send{SendID: id}
	err := row.Scan(&s.RunID, &s.Closed, moment{&s.CreatedAt}, document{&s.Delivery})
	return s, err
}

// upsertSend gives sql.ErrNoRows if a record exists and onConflict leaves it alone.
func (s *Store) upsertSend(ctx context.Context, send dispatch.Send, onConflict string) (stored dispatch.Send, err error) {
	err = s.write(ctx, "recording a message to an agent", func(q session) error {
		stored, err = scanSend(send.SendID, q.row(`INSERT INTO sends (namespace, operation, attempt, turn,`+sendColumns+`)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
			ON CONFLICT (namespace, operation, attempt, turn) `+onConflict+` RETURNING`+sendColumns,
			send.Namespace, send.Key, send.Attempt, send.Turn, send.RunID, send.Closed, orNow(send.CreatedAt), document{send.Delivery}))
		return err
	})
	return stored, err
}

// InsertSend implements dispatch.SendStore.
func (s *Store) InsertSend(ctx context.Context, send dispatch.Send) (stored dispatch.Send, inserted bool, err error) {
	stored, err = s.upsertSend(ctx, send, `DO NOTHING`)
	if errors.Is(err, sql.ErrNoRows) {
		stored, err = s.Send(ctx, send.SendID)
		return stored, false, err
	}
	return stored, err == nil, err
}

// Send implements dispatch.SendStore.
func (s *Store) Send(ctx context.Context, id dispatch.SendID) (send dispatch.Send, err error) {
	err = s.read(ctx, "reading the record of a message", func(q session) error {
		send, err = scanSend(id, q.row(`SELECT`+sendColumns+`FROM sends WHERE namespace = $1 AND operation = $2 AND attempt = $3 AND turn = $4`,
			id.Namespace, id.Key, id.Attempt, id.Turn))
		return orMissing(err, fault.NotFound.Errorf("nothing was sent for attempt %d of %.200q", id.Attempt, id.Key))
	})
	return send, err
}

// AttachTask implements dispatch.SendStore.
func (s *Store) AttachTask(ctx context.Context, send dispatch.Send) (dispatch.Send, error) {
	return s.upsertSend(ctx, send, `DO UPDATE SET delivery = excluded.delivery`)
}

// CloseSend implements dispatch.SendStore.
func (s *Store) CloseSend(ctx context.Context, send dispatch.Send) (dispatch.Send, error) {
	send.Closed = true
	return s.upsertSend(ctx, send, `DO UPDATE SET closed = TRUE`)
}
