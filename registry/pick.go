package registry

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/reachflow/reachflow/internal/plan"
)

// margin is how much higher a score must be to win a pick. Without it, noise
// would send all of a light load to one of several equal instances.
const margin = 1.05

// Lease is the right to make one call to an instance. End it with Done.
type Lease struct {
	Instance Instance
	// Contract is the instance's own contract for the skill.
	Contract plan.Contract
	// Untried tells that the skill has another instance that is not avoided.
	Untried bool

	registry *Registry
	member   *member
	began    time.Time
	done     atomic.Bool
}

// Want says which instances may take a call.
type Want struct {
	// Version "" is the skill's default one.
	Skill, Version string
	// Avoid holds the keys of instances to use only when no other is left.
	Avoid []string
	// Prefer holds the keys of instances to use while they are healthy, the most wanted first.
	Prefer []string
}

// Pick chooses the instance for a call: the better of two drawn at random.
// The error is an *Error of type no_agent.
func (r *Registry) Pick(namespace string, w Want) (*Lease, error) {
	skill, version, avoid := w.Skill, w.Version, w.Avoid
	n := r.namespace(namespace)
	p := n.pool(skill, version)
	if p == nil {
		return nil, n.noAgent(namespace, skill, version)
	}
	now := r.now()
	candidates, untried := p.candidates, len(p.candidates) > 1
	if len(avoid) > 0 {
		rest := except(candidates, func(c candidate) bool { return slices.Contains(avoid, c.key) })
		if untried = len(rest) > 1; len(rest) > 0 {
			candidates = rest
		}
	}
	for _, key := range w.Prefer {
		if i := slices.IndexFunc(candidates, func(c candidate) bool { return c.key == key && !excluded(c) }); i >= 0 {
			candidates = candidates[i : i+1]
			break
		}
	}
	chosen, loser := duel(candidates)
	// A retry is no time for an experiment.
	if len(avoid) == 0 && loser.member != nil && loser.tracker.lose(now, loser.UpdatedAt) {
		chosen = loser
	} else if excluded(chosen) {
		if rest := except(candidates, excluded); len(rest) > 0 {
			chosen, _ = duel(rest)
		}
	}
	chosen.tracker.begin()
	return &Lease{
		Instance: chosen.instance(), Contract: *chosen.contract, Untried: untried,
		registry: r, member: chosen.member, began: now,
	}, nil
}

// duel compares two distinct candidates. With only one, the loser is zero.
func duel(candidates []candidate) (winner, loser candidate) {
	n := len(candidates)
	if n == 1 {
		return candidates[0], candidate{}
	}
	i := rand.IntN(n)
	first, second := candidates[i], candidates[(i+1+rand.IntN(n-1))%n]
	if second.tracker.standing().beats(first.tracker.standing()) {
		return second, first
	}
	return first, second
}

func (s standing) beats(other standing) bool {
	if (s.state == Excluded) != (other.state == Excluded) {
		return other.state == Excluded
	}
	return s.signals.score() > other.signals.score()*margin
}

func excluded(c candidate) bool { return c.tracker.standing().state == Excluded }

func except(candidates []candidate, unwanted func(candidate) bool) []candidate {
	return slices.DeleteFunc(slices.Clone(candidates), unwanted)
}

// Done reports how the call ended; nil is a success. The caller's own bad input
// or cancellation does not count against the instance. Only the first Done counts.
func (l *Lease) Done(err *plan.Error) {
	if l.done.Swap(true) {
		return
	}
	t := l.member.tracker
	if err != nil && (err.Type == plan.InvalidInput || err.Type == plan.Canceled) {
		t.end(nil)
		return
	}
	now := l.registry.now()
	o := outcome{at: now, took: now.Sub(l.began)}
	if err != nil {
		o.failure = fmt.Sprintf("%s: %.500s", err.Type, err.Message)
	}
	t.end(&o)
	l.registry.unshared.Store(l.member.Ref, t)
}
