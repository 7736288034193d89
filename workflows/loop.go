package workflows

import (
	"cmp"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

func (x *execution) loop(ctx workflow.Context) result {
	var page protocol.Page
	r := x.rounds(ctx, &page)
	for r.failure == nil && !page.Done {
		r = returned(x.turnPage(ctx, &page))
	}
	return r
}

// rounds runs the rounds after page.Next, until the loop ends or this workflow has grown long.
func (x *execution) rounds(ctx workflow.Context, page *protocol.Page) result {
	previous := thaw(page.Previous, "previous", x.previous)
	for first := page.Next; !x.leavesToPage(page.Next - first); {
		page.Next++
		round := protocol.Tree{Shape: protocol.Object, Keys: []string{"round"}, Parts: []protocol.Tree{leaf(page.Next)}}
		s := x.repetition(page.Next).bind("loop", round)
		s.previous = previous
		r := s.sequence(ctx, x.step.Steps)
		if r.failure != nil {
			return r
		}
		var failure *plan.Error
		if page.Done, failure = x.isLastRound(ctx, s, page, r.output); failure != nil {
			return result{failure: failure, rejected: r.output}
		} else if page.Done {
			return r
		}
		previous = &results{byID: map[string]result{}, outer: x.previous}
		for _, id := range roundIDs(x.step.Steps) {
			previous.byID[id] = s.results.get(id)
		}
	}
	s := x.scope
	s.previous = previous
	reads := slices.DeleteFunc(plan.Reads([]*plan.Step{x.step}), func(read []string) bool { return read[0] != "previous" })
	var failure *plan.Error
	page.Previous, failure = s.freeze(ctx, reads, pageSnapshotBytes)
	return failed(failure)
}

func (x *execution) isLastRound(ctx workflow.Context, round scope, page *protocol.Page, output protocol.Value) (bool, *plan.Error) {
	loop := x.step.Loop
	if !loop.Until.IsZero() {
		if met, failure := round.holds(ctx, "until", loop.Until); met || failure != nil {
			return met, failure
		}
	}
	if loop.Stall > 0 {
		// Computing it sorts its keys.
		plain, failure := x.compute(ctx, protocol.Evaluation{Data: protocol.Tree{Value: output}})
		if failure != nil {
			return false, failure
		}
		seen := digest(string(plain.Data), cmp.Or(plain.Handle, &protocol.Handle{}).Hash)
		if seen != page.Last {
			page.Last, page.Same = seen, 0
		}
		if page.Same++; page.Same >= loop.Stall {
			return false, plan.Errorf(plan.Stalled, "the loop gave the same output %d times in a row, up to round %d", page.Same, page.Next)
		}
	}
	if page.Next >= loop.Max && !loop.Until.IsZero() {
		return false, plan.Errorf(plan.MaxRounds, "until was still false after %d rounds", loop.Max)
	}
	return page.Next >= loop.Max, nil
}

// roundIDs lists the ids that a round owns, which are not those in an inner foreach or loop.
func roundIDs(steps []*plan.Step) (ids []string) {
	plan.Walk(steps, func(s *plan.Step) bool {
		if s.HasID {
			ids = append(ids, s.Name)
		}
		repeats := s.Kind == plan.KindForeach || s.Kind == plan.KindLoop
		if repeats {
			ids = append(ids, roundIDs(s.Fallback)...)
		}
		return !repeats
	})
	return ids
}
