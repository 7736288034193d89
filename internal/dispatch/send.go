package dispatch

import (
	"context"
	"time"
)

// SendID names one message of one attempt of an operation.
type SendID struct {
	Namespace string
	Key       string
	Attempt   int
	// Turn is 0 for the first message, and counts the replies after it.
	Turn int
}

// Send is the record that a message has gone, or may have gone, to an agent.
// It outlives the worker that wrote it, which is how a call is sent at most once.
type Send struct {
	SendID
	Delivery
	RunID string
	// Closed tells that the interpreter gave the attempt up: nothing more may be sent for it.
	Closed    bool
	CreatedAt time.Time
}

// Delivery says where a message went. It is a stored document.
type Delivery struct {
	Caller    string `json:"caller"`
	MessageID string `json:"message_id"`
	Agent     string `json:"agent"`
	Instance  string `json:"instance"`
	ContextID string `json:"context_id,omitempty"`
	// TaskID is empty until the agent has taken the message.
	TaskID string `json:"task_id,omitempty"`
	// Workflow is woken by a push notification whose token has the digest WakeDigest.
	Workflow   string `json:"workflow,omitempty"`
	WakeDigest []byte `json:"wake_digest,omitempty"`
}

// SendStore keeps send records.
type SendStore interface {
	// InsertSend commits s unless its attempt has a record. It returns the
	// stored record, and whether that is s. Only whoever inserted it may send.
	InsertSend(ctx context.Context, s Send) (stored Send, inserted bool, err error)
	// Send returns an attempt's record, or a fault.NotFound.
	Send(ctx context.Context, id SendID) (Send, error)
	// AttachTask writes the Delivery of s to its record,
	// inserting s if there is none, and returns the stored record.
	AttachTask(ctx context.Context, s Send) (Send, error)
	// CloseSend closes the attempt's record, inserting a closed s if there is
	// none, and returns the stored record.
	CloseSend(ctx context.Context, s Send) (Send, error)
}
