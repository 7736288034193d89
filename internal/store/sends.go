package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/reachflow/reachflow/internal/dispatch"
	"github.com/reachflow/reachflow/internal/fault"
)

const sendColumns = ` caller, run_id, message_id, agent, instance, task_id, closed, created_at `

func scanSend(id dispatch.SendID, row scanner) (dispatch.Send, error) {
	s := dispatch.Send{SendID: id}
	err := row.Scan(&s.Caller, &s.RunID, &s.MessageID, &s.Agent, &s.Instance, &s.TaskID, &s.Closed, moment{&s.CreatedAt})
	return s, err
}

// upsertSend gives sql.ErrNoRows if a record exists and onConflict leaves it alone.
func (s *Store) upsertSend(ctx context.Context, send dispatch.Send, onConflict string) (stored dispatch.Send, err error) {
	err = s.write(ctx, "recording a message to an agent", func(q session) error {
		stored, err = scanSend(send.SendID, q.row(`INSERT INTO sends (namespace, operation, attempt,`+sendColumns+`)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
			ON CONFLICT (namespace, operation, attempt) `+onConflict+` RETURNING`+sendColumns,
			send.Namespace, send.Key, send.Attempt, []byte(send.Caller), send.RunID, []byte(send.MessageID),
			[]byte(send.Agent), []byte(send.Instance), []byte(send.TaskID), send.Closed, orNow(send.CreatedAt)))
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
		send, err = scanSend(id, q.row(`SELECT`+sendColumns+`FROM sends WHERE namespace = $1 AND operation = $2 AND attempt = $3`,
			id.Namespace, id.Key, id.Attempt))
		return orMissing(err, fault.NotFound.Errorf("nothing was sent for attempt %d of %.200q", id.Attempt, id.Key))
	})
	return send, err
}

// AttachTask implements dispatch.SendStore.
func (s *Store) AttachTask(ctx context.Context, send dispatch.Send) (dispatch.Send, error) {
	return s.upsertSend(ctx, send, `DO UPDATE
		SET message_id = excluded.message_id, agent = excluded.agent, instance = excluded.instance, task_id = excluded.task_id`)
}

// CloseSend implements dispatch.SendStore.
func (s *Store) CloseSend(ctx context.Context, send dispatch.Send) (dispatch.Send, error) {
	send.Closed = true
	return s.upsertSend(ctx, send, `DO UPDATE SET closed = TRUE`)
}
