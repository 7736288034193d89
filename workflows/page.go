package workflows

import (
	"cmp"
	"encoding/json"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// leavesToPage tells that a foreach or loop should start nothing more in this
// workflow, where so many of its items or rounds have begun. A page runs at least one.
func (x *execution) leavesToPage(begun int) bool {
	// A wide foreach starts its items before any has added to the history.
	return begun >= maxCallsAtOnce || x.pace.long() && (begun > 0 || x != x.top)
}

// turnPage has a child workflow go on with the step from page, which it then moves on.
func (x *execution) turnPage(ctx workflow.Context, page *protocol.Page) protocol.Return {
	site, failure := x.site(ctx, []*plan.Step{body(x.step)}, pageSnapshotBytes)
	if failure != nil {
		return protocol.Return{Error: failure}
	}
	back := x.child(ctx, protocol.Child{Site: site, Step: body(x.step), Page: page})
	if back.Page.Next > 0 {
		back.Page.List = page.List
		*page = back.Page
	}
	if !back.Undo.IsZero() {
		x.owe(body(x.step), back.Undo)
	}
	return back
}

// body is as much of a foreach or loop as a page needs.
func body(s *plan.Step) *plan.Step {
	part := &plan.Step{Name: s.Name, HasID: s.HasID, Kind: s.Kind, Steps: s.Steps, Policy: s.Policy, Loop: s.Loop}
	if s.Foreach != nil {
		part.Foreach = &plan.Foreach{As: s.Foreach.As}
	}
	return part
}

// page runs this workflow's share of a foreach or loop. Even if that fails, its undos go back to the parent.
func (x *execution) page(ctx, lasting workflow.Context) protocol.Return {
	page := *x.Child.Page
	var r result
	if x.step = x.Child.Step; x.step.Kind == plan.KindForeach {
		r = x.itemsPage(ctx, lasting, &page)
	} else {
		r = x.rounds(ctx, &page)
	}
	back := returnOf(r)
	back.Page, back.Page.List = page, protocol.Value{}
	if r.branches != nil {
		back.Results = r.branches().Value
	}
	var failure *plan.Error
	if back.Undo, failure = x.packUndos(lasting); failure != nil {
		x.unwind(ctx, *x.undos)
		back.Error = cmp.Or(back.Error, failure)
	}
	return back
}

func (x *execution) packUndos(ctx workflow.Context) (protocol.Value, *plan.Error) {
	undos := *x.undos
	if len(undos) == 0 {
		return protocol.Value{}, nil
	}
	slices.SortFunc(undos, func(a, b undo) int { return cmp.Compare(a.order, b.order) })
	packed := make([]protocol.Undo, len(undos))
	for i, u := range undos {
		site, failure := u.scope.site(ctx, u.step.Compensate, undoSnapshotBytes)
		if failure != nil {
			return protocol.Value{}, failure
		}
		packed[i] = protocol.Undo{Site: site, Step: u.step.Name, Page: u.page}
	}
	data, err := json.Marshal(packed)
	if err != nil {
		return protocol.Value{}, plan.AsError(err, plan.TooLarge)
	}
	return x.store(ctx, protocol.Tree{Value: protocol.Value{Data: data}})
}

// undoPage runs the compensations that a page handed back.
func (x *execution) undoPage(ctx workflow.Context) *plan.Error {
	steps := map[string]*plan.Step{}
	plan.Walk(x.Child.Step.Steps, func(s *plan.Step) bool {
		steps[s.Name] = s
		return true
	})
	list := &cursor{scope: x.scope, list: x.Child.Undo}
	failure := list.open(ctx)
	var undos []undo
	for i := 0; i < list.total && failure == nil; i++ {
		var item protocol.Value
		var u protocol.Undo
		if item, failure = list.at(ctx, i); json.Unmarshal(item.Data, &u) != nil {
			x.reportCleanup(plan.Errorf(plan.TooLarge, "a compensation under %s could not be read back", x.path))
		} else if step := steps[u.Step]; u.Page.IsZero() {
			undos = append(undos, undo{order: i, scope: x.at(u.Site), step: step})
		} else {
			undos = append(undos, undo{order: i, scope: x.at(u.Site), step: body(step), page: u.Page})
		}
	}
	x.unwind(ctx, undos)
	return failure
}
