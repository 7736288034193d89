package protocol

import (
	"time"

	"github.com/reachflow/reachflow/internal/plan"
)

// Route is what the registry said of a skill when a call began. History
// records it, so every retry of the call keeps the same version and promises.
type Route struct {
	Skill   string `json:"skill"`
	Version string `json:"version"`
	Zone    string `json:"zone"`
	// Idempotent is also true of every call that is ReadOnly.
	Idempotent bool `json:"idempotent,omitempty"`
	ReadOnly   bool `json:"read_only,omitempty"`
	// Timeout bounds one attempt.
	Timeout plan.Duration `json:"timeout"`
}

// Target is what a caller says of the skill that it wants.
type Target struct {
	// Skill is "SKILL" or "SKILL@VERSION".
	Skill string `json:"skill"`
	// Idempotent and ReadOnly count where the contract gives no word.
	Idempotent bool `json:"idempotent,omitempty"`
	ReadOnly   bool `json:"read_only,omitempty"`
	// Timeout, if set, comes before the contract's.
	Timeout plan.Duration `json:"timeout,omitzero"`
}

// Call is one attempt of a routed call.
type Call struct {
	// Run has no ID for a call made outside a run.
	Run  RunRef `json:"run"`
	Path string `json:"path,omitempty"`
	// Key is the operation id, the same for every attempt.
	Key string `json:"key"`
	// Attempt counts from 1 over the step's whole record. A lost worker
	// repeats an attempt under its old number.
	Attempt int   `json:"attempt"`
	Route   Route `json:"route"`
	With    Value `json:"with,omitzero"`
	// Text is a JSON string.
	Text Value `json:"text,omitzero"`
	// Avoid lists the instances that earlier attempts failed on.
	Avoid []string `json:"avoid,omitempty"`
}

// Outcome is the result of a Call.
type Outcome struct {
	Agent    string `json:"agent,omitempty"`
	Instance string `json:"instance,omitempty"`
	TaskID   string `json:"task_id,omitempty"`
	// Output is absent where the answer's text is its output.
	Output Value `json:"output,omitzero"`
	// Text is a JSON string.
	Text  Value       `json:"text,omitzero"`
	Error *plan.Error `json:"error,omitempty"`
	// RetryAfter is how long the agent asked to be left alone.
	RetryAfter plan.Duration `json:"retry_after,omitzero"`
	// Untried tells, after an error, that the skill has an instance that this call has not tried.
	Untried   bool      `json:"untried,omitempty"`
	StartedAt time.Time `json:"started_at,omitzero"`
}

// Answer is the call's output.
func (o Outcome) Answer() Value {
	if o.Output.IsZero() {
		return o.Text
	}
	return o.Output
}

// InstanceKey names the instance in a Call's Avoid.
func (o Outcome) InstanceKey() string { return o.Agent + "/" + o.Instance }
