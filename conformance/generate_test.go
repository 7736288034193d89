package conformance

import (
	"fmt"

	"pgregory.net/rapid"
)

// step is a step of a generated flow. As JSON, it is that step in the language.
type step struct {
	ID       string  `json:"id"`
	Call     string  `json:"call,omitempty"`
	Fail     string  `json:"fail,omitempty"`
	Parallel []*step `json:"parallel,omitempty"`
	Foreach  []int   `json:"foreach,omitempty"`
	Loop     []*step `json:"loop,omitempty"`
	Steps    []*step `json:"steps,omitempty"`

	Max         int     `json:"max,omitempty"`
	Concurrency int     `json:"concurrency,omitempty"`
	Tolerate    int     `json:"tolerate,omitempty"`
	Race        int     `json:"race,omitempty"`
	If          string  `json:"if,omitempty"`
	Timeout     millis  `json:"timeout,omitempty"`
	Retry       int     `json:"retry,omitempty"`
	Idempotent  bool    `json:"idempotent,omitempty"`
	Optional    bool    `json:"optional,omitempty"`
	Fallback    []*step `json:"fallback,omitempty"`
	Compensate  []*step `json:"compensate,omitempty"`

	// Failures are the errors that a call's agent gives before it answers.
	Failures []string `json:"-"`
}

// millis is a duration, or a time from the start of the run.
type millis int64

func (m millis) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%dms", m), nil }

// scenario is a flow, and what happens to its run.
type scenario struct {
	steps, finally []*step
	cancelAt       millis
}

// generator draws flows in which no two things happen at one moment by chance, since
// the language leaves their order open. For that, every list begins with a step that takes time.
type generator struct {
	*rapid.T
	ids int
	// repeated is set inside a block with retry, where every call must be idempotent.
	repeated bool
}

func drawScenario(t *rapid.T) scenario {
	g := &generator{T: t}
	s := scenario{steps: append(g.list(3), g.step(2)), cancelAt: never}
	if g.oneIn(4, "finally") {
		s.finally = g.list(0)
	}
	if g.oneIn(4, "cancel") {
		s.cancelAt = millis(g.between(1, 4, "cancel after")) * delayOf("cancel")
	}
	return s
}

func (g *generator) between(least, most int, label string) int {
	return rapid.IntRange(least, most).Draw(g.T, label)
}

func (g *generator) oneIn(n int, label string) bool { return g.between(1, n, label) == n }

func (g *generator) named() *step {
	g.ids++
	return &step{ID: fmt.Sprint("s", g.ids)}
}

func (g *generator) list(depth int) []*step {
	steps := []*step{g.step(depth)}
	for range g.between(0, min(depth+1, 2), "more steps") {
		next := g.step(depth - 1)
		if g.oneIn(8, "skipped") {
			next.If = "false"
		}
		steps = append(steps, next)
	}
	if g.oneIn(10, "fail") {
		last := g.named()
		last.Fail = "on purpose"
		steps = append(steps, last)
	}
	return steps
}

func (g *generator) step(depth int) *step {
	s := g.named()
	if depth <= 0 || g.oneIn(4, "call") {
		g.call(s)
		errors := rapid.SampledFrom([]string{"unreachable", "timeout", "agent_error", "outcome_unknown", "denied", "rejected"})
		if g.oneIn(3, "fails") {
			s.Failures = rapid.SliceOfN(errors, 1, 3).Draw(g.T, "failures")
		}
	} else {
		g.block(s, depth-1)
	}
	if depth >= 0 && g.oneIn(4, "fallback") {
		s.Fallback = []*step{g.step(depth - 1)}
	}
	if g.oneIn(2, "compensate") {
		undo := g.named()
		if g.call(undo); g.oneIn(5, "compensation fails") {
			undo.Failures = []string{"agent_error"}
		}
		s.Compensate = []*step{undo}
	}
	s.Optional = g.oneIn(6, "optional")
	return s
}

func (g *generator) call(s *step) {
	s.Call, s.Retry, s.Idempotent = "work", g.between(0, 2, "attempts"), g.repeated || g.oneIn(2, "idempotent")
}

func (g *generator) block(s *step, depth int) {
	defer func(was bool) { g.repeated = was }(g.repeated)
	if g.oneIn(5, "retry") {
		s.Retry, g.repeated = 2, true
	}
	if g.oneIn(5, "timeout") {
		s.Timeout = 2 * delayOf("timeout of "+s.ID)
	}
	switch n := g.between(2, 3, "branches"); g.between(0, 3, "kind") {
	case 0:
		for range n {
			branch := g.step(depth)
			branch.Optional = false
			s.Parallel = append(s.Parallel, branch)
		}
		g.policy(s, n)
	case 1:
		s.Foreach, s.Steps = make([]int, n), g.list(depth)
		g.policy(s, n)
	case 2:
		s.Steps = g.list(depth)
	default:
		s.Loop, s.Max = g.list(depth), n-1
	}
}

func (g *generator) policy(s *step, branches int) {
	s.Concurrency = g.between(0, 2, "concurrency")
	if g.oneIn(3, "race") {
		s.Race = g.between(1, branches-1, "winners")
	} else {
		s.Tolerate = g.between(0, 1, "tolerate")
	}
}
