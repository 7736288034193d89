package conformance

import (
	"cmp"
	"fmt"
	"slices"
)

// branch is how one branch of a fan-out went.
type branch struct {
	run
	index int
	// settled is when its result was known, which for an item is before its compensations.
	began, settled millis
}

func (r run) branch(s *step, i int, began, cancelAt millis) branch {
	b := branch{index: i, began: began}
	b.run = run{now: began, cancelAt: cancelAt, prefix: r.prefix, calls: r.calls}.block(func(r run) run {
		if s.Parallel != nil {
			r = r.step(s.Parallel[i])
		} else {
			r.prefix = fmt.Sprintf("%s%s[%d].", r.prefix, s.ID, i)
			r = r.list(s.Steps)
		}
		b.settled = r.now
		return r
	})
	return b
}

// fanOut lets every branch run, finds the moment that decides the whole, and cancels there what had not settled.
func (r run) fanOut(s *step) run {
	total := len(s.Parallel) + len(s.Foreach)
	free := slices.Repeat([]millis{r.now}, cmp.Or(s.Concurrency, total))
	var branches []branch
	for i := 0; i < total && slices.Min(free) < r.cancelAt; i++ {
		place := slices.Index(free, slices.Min(free))
		branches = append(branches, r.branch(s, i, free[place], r.cancelAt))
		free[place] = branches[i].now
	}
	decided, failure := r.decide(s, branches, total)

	whole, outputs := r, make([]any, total)
	for _, b := range branches {
		if b.began >= decided {
			continue
		} else if b.settled > decided {
			b = r.branch(s, b.index, b.began, min(decided, r.cancelAt))
			// A cancel cannot stop a branch that only waits for compensations, so it may succeed too late.
			if failure == "" && b.failure == "" {
				b.run = b.compensate(b.owed).failing("canceled")
				b.owed = nil
			}
		}
		outputs[b.index], whole.now = b.output, max(whole.now, b.now)
		whole.calls, whole.owed = slices.Concat(whole.calls, b.calls[len(r.calls):]), slices.Concat(whole.owed, b.owed)
	}
	if whole = whole.failing(failure); failure == "" && s.Foreach != nil {
		whole.output = outputs
	} else if failure == "" {
		byID := map[string]any{}
		for i, inner := range s.Parallel {
			byID[inner.ID] = outputs[i]
		}
		whole.output = byID
	}
	return whole
}

func (r run) decide(s *step, branches []branch, total int) (at millis, failure string) {
	mayFail, toWin := s.Tolerate, s.Race
	if s.Race > 0 {
		mayFail = total - s.Race
	}
	for _, b := range slices.SortedStableFunc(slices.Values(branches), func(a, b branch) int { return cmp.Compare(a.settled, b.settled) }) {
		if b.failure == "" {
			if toWin--; toWin == 0 {
				return b.settled, ""
			}
		} else if mayFail--; mayFail < 0 || b.settled >= r.cancelAt {
			return b.settled, b.failure
		}
	}
	if len(branches) < total {
		return never, "canceled"
	}
	return never, ""
}
