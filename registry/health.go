package registry

import (
	"math"
	"time"
)

// The states of an instance.
const (
	// Healthy is an instance whose last call, if any, succeeded.
	Healthy = "healthy"
	// Suspect is an instance whose last call failed.
	Suspect = "suspect"
	// Excluded is an instance that has failed three calls in a row. It gets
	// only trial calls, and those that no other instance can take.
	Excluded = "excluded"
)

const (
	excludeAfter = 3

	// An outcome's weight in the averages grows with the quiet before it, so
	// that a few trial calls can overturn a long record that has gone stale.
	leastWeight = 0.1
	mostWeight  = 0.5
	halfLife    = time.Second

	// An instance's rest between trial calls doubles with each failure in a row.
	leastRest     = time.Second
	mostDoublings = 4
)

// outcome is how one call went.
type outcome struct {
	at   time.Time
	took time.Duration
	// failure is empty for a success.
	failure string
}

// health sums up an instance's outcomes. It is a stored document, and its zero value is a new instance.
type health struct {
	Calls       int64   `json:"calls"`
	FailureRate float64 `json:"failure_rate"`
	LatencyMS   float64 `json:"latency_ms"`
	// Streak counts the failures since the last success.
	Streak    int       `json:"streak,omitempty"`
	LastError string    `json:"last_error,omitempty"`
	LastCall  time.Time `json:"last_call"`
}

func (h health) with(o outcome) health {
	weight := 1 - math.Exp2(-float64(o.at.Sub(h.LastCall))/float64(halfLife))
	weight = min(max(weight, leastWeight), mostWeight)
	h.Calls++
	if o.at.After(h.LastCall) {
		h.LastCall = o.at
	}
	h.FailureRate *= 1 - weight
	if o.failure != "" {
		// Its time is left out, or an instance that refuses at once would look fast.
		h.FailureRate += weight
		h.Streak++
		h.LastError = o.failure
		return h
	}
	h.Streak = 0
	ms := float64(max(o.took, time.Microsecond)) / float64(time.Millisecond)
	if h.LatencyMS == 0 {
		h.LatencyMS = ms
	} else {
		h.LatencyMS *= math.Pow(ms/h.LatencyMS, weight)
	}
	return h
}

func (h health) state() string {
	switch {
	case h.Streak >= excludeAfter:
		return Excluded
	case h.Streak > 0:
		return Suspect
	}
	return Healthy
}

// rested tells that the instance has been left alone long enough for a trial call.
func (h health) rested(now time.Time) bool {
	return now.Sub(h.LastCall) >= leastRest<<min(h.Streak, mostDoublings)
}
