package main

import (
	"fmt"
	"slices"
	"time"
)

// result sums up a scenario that has been played.
type result struct {
	runs      int
	succeeded float64
	// earlyCalls counts the bad instance's calls in the fault's first leaveWithin.
	earlyCalls int
	// nextShare is its share in as long again, and lateShare in all the rest of the fault.
	nextShare, lateShare float64
	// p99 is of the runs that began during the fault.
	p99 time.Duration
	// back is zero if its share did not return.
	back time.Duration
}

func (s *scenario) result() result {
	r := result{runs: len(s.runs), back: s.back}
	var times []time.Duration
	succeeded := 0
	for _, run := range s.runs {
		if run.ok {
			succeeded++
		}
		if run.began >= faultAt && run.began < recoverAt {
			times = append(times, run.took)
		}
	}
	slices.Sort(times)
	r.succeeded, r.p99 = float64(succeeded)/float64(r.runs), times[len(times)*99/100]
	r.earlyCalls, _ = s.share(faultAt, faultAt+leaveWithin)
	_, r.nextShare = s.share(faultAt+leaveWithin, faultAt+2*leaveWithin)
	_, r.lateShare = s.share(faultAt+leaveWithin, recoverAt)
	return r
}

// miss names a target that was missed, if any.
func (r result) miss() string {
	switch share := max(r.nextShare, r.lateShare); {
	case r.succeeded < leastSuccess:
		return fmt.Sprintf("only %.2f%% of runs succeeded", 100*r.succeeded)
	case share >= mostShare:
		return fmt.Sprintf("its share was still %.1f%% after %s", 100*share, leaveWithin)
	case r.back == 0:
		return fmt.Sprintf("its share was not back within %s", backWithin)
	}
	return ""
}
