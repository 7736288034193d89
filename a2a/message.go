// Package a2a holds all that knows the A2A protocol: reading agent cards,
// calling agents, and serving a function as an agent. It speaks A2A 1.0 over
// JSON-RPC. Data stays raw JSON in both directions, so numbers are exact.
package a2a

import (
	"encoding/json"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
)

// maxBodyBytes caps a request or an answer: 64 MiB of content, and room for
// the envelope around it.
const maxBodyBytes = 65 << 20

// The keys of a message's metadata.
const (
	skillKey     = "skillId"
	versionKey   = "skillVersion"
	operationKey = "operationId"
	callerKey    = "caller"
)

// Message is one request for work. It is all that an agent receives.
type Message struct {
	// ID is the A2A message id. Send makes one up if it is empty.
	ID string
	// Skill and Version name the contract that the caller relies on.
	Skill   string
	Version string
	// OperationID is the same on every attempt at one piece of work.
	OperationID string
	Caller      string
	Data        json.RawMessage
	Text        string
}

// Task is the state of an agent's work on a message. An agent that answers
// with a plain message gives a Task that is Done and has no ID.
type Task struct {
	ID        string
	ContextID string
	Done      bool
	// Data is the answer's last data part, or nil if it has none.
	Data json.RawMessage
	Text string
}

func (m Message) toSDK() *sdk.Message {
	out := sdk.NewMessage(sdk.MessageRoleUser, toParts(m.Data, m.Text)...)
	if m.ID != "" {
		out.ID = m.ID
	}
	for key, value := range map[string]string{
		skillKey: m.Skill, versionKey: m.Version, operationKey: m.OperationID, callerKey: m.Caller,
	} {
		if value != "" {
			out.SetMeta(key, value)
		}
	}
	return out
}

// toParts gives at least one part, as the protocol demands.
func toParts(data json.RawMessage, text string) []*sdk.Part {
	var parts []*sdk.Part
	if text != "" || !present(data) {
		parts = append(parts, sdk.NewTextPart(text))
	}
	if present(data) {
		parts = append(parts, sdk.NewDataPart(data))
	}
	return parts
}

func present(data json.RawMessage) bool {
	return len(data) > 0 && string(data) != "null"
}
