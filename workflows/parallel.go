package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/protocol"
)

func (x *execution) parallel(ctx workflow.Context) result {
	steps := x.step.Steps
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
	results, whole := fanOut{
		size: len(steps), needs: needs, concurrency: len(steps),
		branch: func(ctx workflow.Context, i int) (result, bool) {
			r := x.execute(ctx, steps[i])
			return r, x.stops(ctx, steps[i], r)
		},
	}.run(ctx)

	named := &branches{shape: protocol.Object}
	for i, step := range steps {
		if step.HasID {
			named.ids, named.results = append(named.ids, step.Name), append(named.results, results[i])
		}
	}
	return x.gather(ctx, named, whole)
}
