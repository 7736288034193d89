package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/protocol"
)

// fanOut is a dependency graph of branches.
type fanOut struct {
	size int
	// needs holds, for each branch, the branches that it waits for. It may be nil.
	needs       [][]int
	concurrency int
	// branch runs one, and tells whether its result fails the whole.
	branch func(ctx workflow.Context, i int) (r result, stops bool)
}

// run starts each branch once it is ready. The first failure cancels the
// rest, and is returned when they have all ended.
func (f fanOut) run(ctx workflow.Context) (results []result, whole result) {
	ready, waitsFor, dependents := f.graph()
	results = make([]result, f.size)
	for i := range results {
		results[i].skipped = true
	}
	inner, cancel := workflow.WithCancel(ctx)
	defer cancel()
	ended := workflow.NewBufferedChannel(ctx, f.size)
	for running := 0; ; running-- {
		for ; len(ready) > 0 && running < f.concurrency && inner.Err() == nil; running++ {
			i := ready[0]
			ready = ready[1:]
			workflow.Go(inner, func(ctx workflow.Context) {
				var stops bool
				if results[i], stops = f.branch(ctx, i); stops && whole.failure == nil {
					whole = results[i].passedUp()
					cancel()
				}
				ended.SendAsync(i)
			})
		}
		if running == 0 {
			break
		}
		var i int
		ended.Receive(ctx, &i)
		for _, next := range dependents[i] {
			if waitsFor[next]--; waitsFor[next] == 0 {
				ready = append(ready, next)
			}
		}
	}
	if whole.failure == nil && len(ready) > 0 {
		whole = failed(canceled())
	}
	return results, whole
}

func (f fanOut) graph() (ready, waitsFor []int, dependents [][]int) {
	waitsFor, dependents = make([]int, f.size), make([][]int, f.size)
	for i, needs := range f.needs {
		waitsFor[i] = len(needs)
		for _, need := range needs {
			dependents[need] = append(dependents[need], i)
		}
	}
	for i, n := range waitsFor {
		if n == 0 {
			ready = append(ready, i)
		}
	}
	return ready, waitsFor, dependents
}

// gather makes a fan-out's result from its branches'.
func (s scope) gather(ctx workflow.Context, b *branches, r result) result {
	if r.branches = b; r.failure == nil {
		outputs := b.tree(func(branch result) protocol.Tree { return protocol.Tree{Value: branch.output} })
		r.output, r.failure = s.compute(ctx, protocol.Evaluation{Data: outputs})
	}
	return r
}
