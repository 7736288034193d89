package plan

import (
	"cmp"
	"slices"
	"time"
)

// What a step gets where its author says nothing.
const (
	DefaultCallAttempts = 3
	DefaultCallTimeout  = 5 * time.Minute
	DefaultBackoff      = time.Second
	DefaultMaxBackoff   = time.Minute
)

// Retry says how often a step is tried, and after which errors.
type Retry struct {
	// Attempts counts the first try too. Zero means once.
	Attempts   int      `json:"attempts,omitempty"`
	Backoff    Duration `json:"backoff,omitzero"`
	MaxBackoff Duration `json:"max_backoff,omitzero"`
	// Errors adds to the types that are retried by default.
	Errors []ErrorType `json:"errors,omitempty"`
}

// Allows tells whether another attempt follows the given one, which failed
// with an error of type t in work that is, or is not, safe to repeat.
func (r Retry) Allows(attempt int, t ErrorType, idempotent bool) bool {
	if attempt >= r.Attempts || t == Canceled {
		return false
	}
	return t.NotTaken() || idempotent && t.MayHaveRun() || slices.Contains(r.Errors, t)
}

// Delay is the pause after the given attempt. It doubles each time, up to MaxBackoff.
func (r Retry) Delay(attempt int) time.Duration {
	delay := cmp.Or(time.Duration(r.Backoff), DefaultBackoff)
	most := cmp.Or(time.Duration(r.MaxBackoff), max(DefaultMaxBackoff, delay))
	for ; attempt > 1 && delay < most; attempt-- {
		delay *= 2
	}
	return min(delay, most)
}
