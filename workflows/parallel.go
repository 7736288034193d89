package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// together runs steps side by side, each in the scope that enter makes of its branch's.
func (x *execution) together(ctx workflow.Context, steps []*plan.Step, enter func(scope) scope) result {
	place := make(map[string]int, len(steps))
	for i, step := range steps {
		place[step.Name] = i
	}
	needs := make([][]int, len(steps))
	for i, step := range steps {
		for _, name := range step.Needs {
			if sibling, ok := place[name]; ok {
				needs[i] = append(needs[i], sibling)
			}
		}
	}
	results, whole := x.fanOut(ctx, fanOut{
		tally: &protocol.Page{Total: len(steps)}, needs: needs, concurrency: len(steps),
		branch: func(ctx workflow.Context, s scope, i int) (result, bool) {
			r := enter(s).execute(ctx, steps[i])
			return r, s.stops(ctx, steps[i], r)
		},
	})
	// A step that ended just too late for a race reads as its branch does.
	for i, r := range results {
		if steps[i].HasID && r.status() == protocol.Canceled {
			enter(x.scope).results.byID[steps[i].Name] = r
		}
	}
	byID := func(entry func(result) protocol.Tree) protocol.Tree {
		named := protocol.Tree{Shape: protocol.Object}
		for i, part := range listOf(results, len(steps), entry).Parts {
			if steps[i].HasID {
				named.Put(steps[i].Name, part)
			}
		}
		return named
	}
	return x.gather(ctx, whole, byID(outputOf), func() protocol.Tree { return byID(summaryOf) })
}

func (x *execution) parallel(ctx workflow.Context) result {
	return x.together(ctx, x.step.Steps, func(s scope) scope { return s })
}
