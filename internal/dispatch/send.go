package dispatch

import (
	"context"
	"time"
)

// SendID names one attempt of one operation.
type SendID struct {
	Namespace string
	Key       string
	Attempt   int
}

// Send is the record that a message has gone, or may have gone, to an agent.
// It outlives the worker that wrote it, which is how a call is sent at most once.
type Send struct {
	SendID
	Caller    string
	RunID     string
	MessageID string
	Agent     string
	Instance  string
	// TaskID is empty until the agent has named its task.
	TaskID string
	// Closed tells that the interpreter gave the attempt up: nothing more may be sent for it.
	Closed    bool
	CreatedAt time.Time
}

// SendStore keeps send records.
type SendStore interface {
	// InsertSend commits s unless its attempt has a record. It returns the
	// stored record, and whether that is s. Only whoever inserted it may send.
	InsertSend(ctx context.Context, s Send) (stored Send, inserted bool, err error)
	// Send returns an attempt's record, or a fault.NotFound.
	Send(ctx context.Context, id SendID) (Send, error)
	// AttachTask writes the message id, agent, instance and task id of s to its
	// record, inserting s if there is none, and returns the stored record.
	AttachTask(ctx context.Context, s Send) (Send, error)
	// CloseSend closes the attempt's record, inserting a closed s if there is
	// none, and returns the stored record.
	CloseSend(ctx context.Context, s Send) (Send, error)
}
