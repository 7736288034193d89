package registry

import "math"

// Signals are the measurements behind an instance's score.
type Signals struct {
	// SuccessRate is the share of recent calls that succeeded. It starts at 1.
	SuccessRate float64
	// LatencyMS is the usual time to a finished task: a moving geometric mean,
	// which one long task hardly moves.
	LatencyMS float64
	// Calls counts the calls measured, in all processes.
	Calls int64
	// InFlight counts this process's calls that have not ended.
	InFlight int
}

const (
	// leastLatencyMS makes calls in flight count against an instance that has finished none.
	leastLatencyMS = 5
	// noticeableMS is about the wait from which speed starts to matter.
	noticeableMS = 50
)

// score rates an instance from 0 to 1. Failures weigh most. The wait that a new
// call can expect counts by its logarithm, so that agents that take seconds
// are told apart as well as those that take milliseconds.
func (s Signals) score() float64 {
	waitMS := max(s.LatencyMS, leastLatencyMS) * float64(1+s.InFlight)
	return s.SuccessRate * s.SuccessRate / (1 + math.Log1p(waitMS/noticeableMS)/4)
}
