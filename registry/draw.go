package registry

import (
	"math/rand/v2"
	"slices"
	"time"
)

// guesses is how many random instances are looked at before all of them are.
const guesses = 32

// draw is one choice among a lineup's instances. It allocates nothing.
type draw struct {
	want *Want
	now  time.Time
	// avoided and excluded tell which such instances are taken by now.
	avoided, excluded bool
}

// from returns the instance with the tag that it was drawn by, or zero if every one is ruled out.
func (d draw) from(l *lineup) (candidate, string) {
	for _, key := range d.want.Prefer {
		if c, ok := l.byKey[key]; ok && d.takes(c) {
			return c, ""
		}
	}
	for _, d.excluded = range [...]bool{false, true} {
		for _, d.avoided = range [...]bool{false, true} {
			if d.avoided && len(d.want.Avoid) == 0 {
				break
			}
			if c, tag := d.byWeight(l); c.member != nil {
				return c, tag
			}
		}
	}
	return candidate{}, ""
}

// byWeight draws tags until one has an instance to give, so that scores and numbers cannot bend the shares.
func (d draw) byWeight(l *lineup) (candidate, string) {
	var tried [maxWeights]bool
	total := 0
	for _, g := range l.weighted {
		total += g.weight
	}
	for total > 0 {
		i := slices.IndexFunc(l.weighted, func(g group) bool { return g.tag == d.want.Tag })
		if i < 0 || tried[i] {
			i = -1
			for lot := rand.IntN(total); lot >= 0; {
				if i++; !tried[i] {
					lot -= l.weighted[i].weight
				}
			}
		}
		g := l.weighted[i]
		if c := d.among(g.candidates); c.member != nil {
			return c, g.tag
		}
		tried[i], total = true, total-g.weight
	}
	if c := d.among(l.unweighted); c.member != nil {
		return c, ""
	}
	return d.among(l.standbys), ""
}

// among returns the better of two instances, or one whose trial is due.
func (d draw) among(candidates []candidate) candidate {
	// A retry is no time for an experiment.
	trials := len(d.want.Avoid) == 0 && !d.excluded
	if trials && len(candidates) > 0 {
		c := candidates[rand.IntN(len(candidates))]
		if excluded(c) && !slices.Contains(d.want.Without, c.key) && c.tracker.lose(d.now, c.UpdatedAt) {
			return c
		}
	}
	winner := d.one(candidates, nil)
	if winner.member == nil {
		return winner
	}
	loser := d.one(candidates, winner.member)
	if loser.member == nil {
		return winner
	}
	won, lost := winner.standing(), loser.standing()
	if lost.beats(won) {
		winner, loser, won, lost = loser, winner, lost, won
	}
	if won.yields(lost) {
		return loser
	}
	if trials && loser.tracker.lose(d.now, loser.UpdatedAt) {
		return loser
	}
	return winner
}

// one returns any instance that the draw takes, all being as likely, or zero.
func (d draw) one(candidates []candidate, not *member) (found candidate) {
	if len(candidates) > 2 {
		for range min(guesses, len(candidates)) {
			if c := candidates[rand.IntN(len(candidates))]; c.member != not && d.takes(c) {
				return c
			}
		}
	}
	seen := 0
	for _, c := range candidates {
		if c.member != not && d.takes(c) {
			if seen++; rand.IntN(seen) == 0 {
				found = c
			}
		}
	}
	return found
}

func (d draw) takes(c candidate) bool {
	return !slices.Contains(d.want.Without, c.key) &&
		(d.avoided || !slices.Contains(d.want.Avoid, c.key)) &&
		(d.excluded || !excluded(c))
}

// untried tells that a retry which avoids chosen too would get an instance that it has not had.
func (d draw) untried(l *lineup, chosen candidate) bool {
	d.excluded = excluded(chosen)
	return d.one(l.all, chosen.member).member != nil
}
