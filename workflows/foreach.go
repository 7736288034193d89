package workflows

import (
	"cmp"

	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

const (
	// itemsAtOnce is how many items of a foreach run together, unless it says otherwise.
	itemsAtOnce = 10
	maxItems    = 1_000_000
)

func (x *execution) foreach(ctx workflow.Context) result {
	list, failure := x.evaluate(ctx, x.step.Foreach.List)
	if failure != nil {
		return failed(failure)
	}
	page := protocol.Page{List: list}
	own, whole := x.items(ctx, &page)
	var pages []protocol.Return
	for whole.failure == nil && !page.Done {
		pages = append(pages, x.turnPage(ctx, &page))
		whole = returned(pages[len(pages)-1]).passedUp()
	}
	join := func(entry func(result) protocol.Tree, ofPage func(protocol.Return) protocol.Value) protocol.Tree {
		all := protocol.Tree{Shape: protocol.Joined, Parts: []protocol.Tree{listOf(own, len(own), entry)}}
		for _, p := range pages {
			all.Parts = append(all.Parts, protocol.Tree{Value: ofPage(p)})
		}
		all.Parts = append(all.Parts, listOf(nil, page.Total-page.Next, entry))
		return all
	}
	outputs := join(outputOf, func(p protocol.Return) protocol.Value { return p.Output })
	return x.gather(ctx, whole, outputs, func() protocol.Tree {
		return join(summaryOf, func(p protocol.Return) protocol.Value { return p.Results })
	})
}

// items runs the items from page.Next on, until none is left or this workflow has grown long.
func (x *execution) items(ctx workflow.Context, page *protocol.Page) ([]result, result) {
	list := &cursor{scope: x.scope, list: page.List, from: page.Next}
	if failure := list.open(ctx); failure != nil {
		return nil, failed(failure)
	}
	if list.total > maxItems {
		return nil, failed(plan.Errorf(plan.TooLarge, "foreach takes at most %d items, and was given %d", maxItems, list.total))
	}
	page.Total = list.total
	first := page.Next
	return x.fanOut(ctx, fanOut{
		tally: page, concurrency: itemsAtOnce,
		enough: func() bool { return x.leavesToPage(page.Next - first) },
		branch: func(ctx workflow.Context, s scope, i int) (result, bool) {
			item, failure := list.at(ctx, i)
			if failure != nil {
				return failed(failure), true
			}
			r := s.repetition(i).bind("index", leaf(i)).bind(x.step.Foreach.As, protocol.Tree{Value: item}).sequence(ctx, x.step.Steps)
			// An item that did nothing must not win a race.
			r.skipped = r.idle && x.step.Policy.Race > 0
			return r, r.failure != nil
		},
	})
}

// itemsPage is a foreach's page.
func (x *execution) itemsPage(ctx, lasting workflow.Context, page *protocol.Page) result {
	own, r := x.items(ctx, page)
	var failure *plan.Error
	if r.output, failure = x.store(lasting, listOf(own, len(own), outputOf)); failure == nil && x.step.HasID {
		var results protocol.Value
		results, failure = x.store(lasting, listOf(own, len(own), summaryOf))
		r.branches = func() protocol.Tree { return protocol.Tree{Value: results} }
	}
	r.failure = cmp.Or(r.failure, failure)
	return r
}
