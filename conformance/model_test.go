package conformance

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// The reference model says what a run does with no clock and no concurrency: it works
// out each step from the time it starts and the time it is canceled.

const never = millis(math.MaxInt64)

// delayOf gives each name its own time, between one and four minutes.
func delayOf(name string) millis {
	sum := sha256.Sum256([]byte(name))
	return 60_000 + millis(binary.BigEndian.Uint32(sum[:])%180_000)
}

// failuresAt spares a third of the paths, so that a step's items and rounds differ.
func (s *step) failuresAt(path string) []string {
	if delayOf(path)%3 == 0 {
		return nil
	}
	return s.Failures
}

// event is a call that was sent, or a step that is owed its compensation.
type event struct {
	at     millis
	prefix string
	step   *step
}

func (e event) path() string { return e.prefix + e.step.ID }

// run is the state of a run along one line of steps, and the result of the last of them.
type run struct {
	now, cancelAt millis
	prefix        string
	calls, owed   []event

	output  any
	failure string
	// unknown tells that the last call failed, and may have done its work.
	unknown bool
}

func (r run) canceled() bool { return r.now >= r.cancelAt }

func (r run) failing(failure string) run {
	r.output, r.failure = nil, failure
	return r
}

func (r run) pass(d millis) run {
	if r.now+d > r.cancelAt {
		r.now = max(r.now, r.cancelAt)
		return r.failing("canceled")
	}
	r.now += d
	return r.failing("")
}

func (s scenario) expected() run {
	r := run{cancelAt: s.cancelAt}.block(func(r run) run { return r.list(s.steps) })
	r.cancelAt = never
	last := r.block(func(r run) run { return r.list(s.finally) })
	if r.calls, r.now = last.calls, last.now; r.failure == "" && last.failure != "" {
		return r.failing(last.failure)
	}
	return r
}

func (r run) list(steps []*step) run {
	r = r.failing("")
	for _, s := range steps {
		if r.canceled() {
			return r.failing("canceled")
		} else if s.If == "false" {
			continue
		}
		if r = r.step(s); r.failure != "" && (!s.Optional || r.canceled()) {
			return r
		}
		r.failure = ""
	}
	return r
}

// block compensates what body did, if it fails.
func (r run) block(body func(run) run) run {
	before := r.owed
	r.owed = nil
	if r = body(r); r.failure != "" {
		r = r.compensate(r.owed)
		r.owed = nil
	}
	r.owed = slices.Concat(before, r.owed)
	return r
}

func (r run) compensate(owed []event) run {
	owed = slices.SortedStableFunc(slices.Values(owed), func(a, b event) int { return cmp.Compare(a.at, b.at) })
	for _, e := range slices.Backward(owed) {
		after := run{now: r.now, cancelAt: never, prefix: e.prefix, calls: r.calls}.list(e.step.Compensate)
		r.now, r.calls = after.now, after.calls
	}
	return r
}

func (r run) step(s *step) run {
	cancelAt := r.cancelAt
	if s.Timeout > 0 {
		r.cancelAt = min(cancelAt, r.now+s.Timeout)
	}
	r = r.attempts(s)
	if r.cancelAt = cancelAt; r.failure == "canceled" && !r.canceled() {
		r.failure = "timeout"
	}
	own := []event{{r.now, r.prefix, s}}
	switch {
	case r.failure == "":
		r.owed = slices.Concat(r.owed, own)
		return r
	case s.Call != "" && r.unknown:
		r = r.compensate(own)
	}
	if s.Fallback == nil || r.canceled() || r.failure == "rejected" {
		return r
	}
	return r.block(func(r run) run { return r.list(s.Fallback) })
}

func (r run) attempts(s *step) run {
	most := cmp.Or(s.Retry, 1)
	if s.Call != "" {
		most, r.unknown = cmp.Or(s.Retry, 3), false
	}
	for attempt := 1; ; attempt++ {
		r = r.block(func(r run) run { return r.once(s) })
		mayHaveRun := slices.Contains([]string{"timeout", "agent_error", "outcome_unknown"}, r.failure)
		again := r.failure == "unreachable" || mayHaveRun && (s.Idempotent || s.Call == "")
		if !again || attempt == most || r.canceled() {
			return r
		}
		if r = r.pass(1000 << (attempt - 1)); r.failure != "" {
			return r
		}
	}
}

func (r run) once(s *step) run {
	switch {
	case s.Call != "":
		return r.call(s)
	case s.Fail != "":
		return r.failing("failed")
	case s.Parallel != nil || s.Foreach != nil:
		return r.fanOut(s)
	case s.Loop != nil:
		prefix := r.prefix
		for round := 1; round == 1 || round <= s.Max && r.failure == ""; round++ {
			r.prefix = fmt.Sprintf("%s%s[%d].", prefix, s.ID, round)
			r = r.list(s.Loop)
		}
		r.prefix = prefix
		return r
	}
	return r.list(s.Steps)
}

func (r run) call(s *step) run {
	sent := event{r.now, r.prefix, s}
	failures := s.failuresAt(sent.path())
	for _, earlier := range r.calls {
		if earlier.path() == sent.path() && len(failures) > 0 {
			failures = failures[1:]
		}
	}
	r.calls = append(slices.Clip(r.calls), sent)
	if r = r.pass(delayOf(sent.path())); r.failure == "" && len(failures) > 0 {
		r.failure = failures[0]
	} else if r.failure == "" {
		r.output = sent.path()
	}
	r.unknown = r.unknown || slices.Contains([]string{"timeout", "outcome_unknown", "canceled"}, r.failure)
	return r
}
