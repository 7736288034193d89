package workflows

import (
	"encoding/json"

	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// itemsAtOnce is how many items of a foreach run together.
const itemsAtOnce = 10

func (x *execution) foreach(ctx workflow.Context) result {
	list, failure := x.evaluate(ctx, x.step.Foreach.List)
	if failure != nil {
		return failed(failure)
	}
	items, failure := x.items(ctx, list)
	if failure != nil {
		return failed(failure)
	}
	results, whole := fanOut{
		size: len(items), concurrency: itemsAtOnce,
		branch: func(ctx workflow.Context, i int) (result, bool) {
			s := x.repetition(i).bind("index", leaf(i)).bind(x.step.Foreach.As, protocol.Tree{Value: items[i]})
			r := s.sequence(ctx, x.step.Steps)
			return r, r.failure != nil
		},
	}.run(ctx)
	return x.gather(ctx, &branches{shape: protocol.List, results: results}, whole)
}

// items splits a list. One that is in the store comes a slice at a time.
func (x *execution) items(ctx workflow.Context, list protocol.Value) ([]protocol.Value, *plan.Error) {
	var items []protocol.Value
	if list.Handle == nil {
		var parts []json.RawMessage
		if err := json.Unmarshal(list.Data, &parts); err != nil || parts == nil {
			return nil, plan.Errorf(plan.Expression, "foreach takes a list, but %v gave %s", x.step.Foreach.List.Source(), describe(list))
		}
		for _, part := range parts {
			items = append(items, protocol.Value{Data: part})
		}
		return items, nil
	}
	for {
		if failure := x.pace.admit(ctx); failure != nil {
			return nil, failure
		}
		x.pace.spend(ctx, 2*protocol.InlineLimit)
		var sliced protocol.Sliced
		slice := protocol.Slice{Namespace: x.Run.Namespace, List: list, From: len(items)}
		if err := local(ctx, protocol.SliceActivity, x.path, slice, &sliced); err != nil {
			return nil, interrupted(err)
		}
		if sliced.Total > maxSteps {
			return nil, plan.Errorf(plan.TooLarge, "foreach takes at most %d items, and was given %d", maxSteps, sliced.Total)
		}
		if items = append(items, sliced.Items...); len(items) >= sliced.Total {
			return items, sliced.Error
		}
	}
}
