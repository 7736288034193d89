package protocol

import (
	"time"

	"github.com/reachflow/reachflow/internal/plan"
)

// Journal is a batch of changes to what people can query about a run.
// Saving the same batch again changes nothing.
type Journal struct {
	Run   RunRef       `json:"run"`
	Steps []StepRecord `json:"steps,omitempty"`
	// Status is Running or Waiting if the run has moved between the two, else empty.
	Status Status `json:"status,omitempty"`
	// Ending is set in a run's last batch.
	Ending *Ending `json:"ending,omitempty"`
}

// StepRecord is the whole state of one execution of a step.
type StepRecord struct {
	Path string `json:"path"`
	// Parent is the path of the step that holds this one, if any.
	Parent string    `json:"parent,omitempty"`
	Kind   plan.Kind `json:"kind"`
	Skill  string    `json:"skill,omitempty"`
	// Position orders a run's steps by when they were reached.
	Position int `json:"position"`
	// Revision grows with each change. A record never replaces a higher one.
	Revision int    `json:"revision"`
	Status   Status `json:"status"`
	// With and Text are a call's input.
	With   Value       `json:"with,omitzero"`
	Text   Value       `json:"text,omitzero"`
	Output Value       `json:"output,omitzero"`
	Error  *plan.Error `json:"error,omitempty"`
	// Attempts holds the attempts that have ended.
	Attempts    []Attempt `json:"attempts,omitempty"`
	StartedAt   time.Time `json:"started_at"`
	EndedAt     time.Time `json:"ended_at,omitzero"`
	NextRetryAt time.Time `json:"next_retry_at,omitzero"`
	// WaitingOn is the cause of a Waiting status.
	WaitingOn string `json:"waiting_on,omitempty"`
}

// WaitingOnTimer is the cause for a wait step and for a retry's backoff.
const WaitingOnTimer = "timer"

// Attempt is one try of a call.
type Attempt struct {
	// Number counts from 1 over the step's whole record.
	Number    int         `json:"number"`
	Agent     string      `json:"agent,omitempty"`
	Instance  string      `json:"instance,omitempty"`
	TaskID    string      `json:"task_id,omitempty"`
	StartedAt time.Time   `json:"started_at"`
	EndedAt   time.Time   `json:"ended_at,omitzero"`
	Error     *plan.Error `json:"error,omitempty"`
}
