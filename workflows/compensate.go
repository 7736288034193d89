package workflows

import (
	"cmp"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// maxCleanupErrors bounds what a run reports of its failed compensations.
const maxCleanupErrors = 50

// undo is a compensation that is due if the block around it fails.
type undo struct {
	// order grows with the time at which its step ended.
	order int
	scope scope
	step  *plan.Step
	// page, if set, holds the undos of a page of step, in place of step's own.
	page protocol.Value
}

func (s scope) owe(step *plan.Step, page protocol.Value) {
	s.undone++
	s.pace.reserve(step.Compensate)
	*s.undos = append(*s.undos, undo{order: s.undone, scope: s, step: step, page: page})
}

// guarded runs a block in s. If it fails, what it did is compensated; if not, its undos are returned.
func (s *scope) guarded(ctx workflow.Context, block func() result) (r result, undos []undo) {
	around := s.undos
	s.undos = &undos
	r = block()
	s.undos = around
	if r.failure != nil {
		s.unwind(ctx, undos)
		return r, nil
	}
	return r, undos
}

// keep hands a block's undos to the block around it.
func (s scope) keep(r result, undos []undo) result {
	*s.undos = append(*s.undos, undos...)
	return r
}

// compensable notes the step's own compensation or, after a failure that may have done the work, runs it.
func (x *execution) compensable(ctx workflow.Context, r result) result {
	switch {
	case len(x.step.Compensate) == 0:
	case r.status() == protocol.Succeeded:
		x.owe(x.step, protocol.Value{})
	case x.uncertain:
		x.publish(r)
		x.unwind(ctx, []undo{{scope: x.scope, step: x.step}})
	}
	return r
}

// unwind runs compensations one at a time, the latest first. No cancel or limit stops it.
func (s scope) unwind(ctx workflow.Context, undos []undo) {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	if len(undos) == 0 || !s.isOpen(ctx) {
		return
	}
	slices.SortFunc(undos, func(a, b undo) int { return cmp.Compare(b.order, a.order) })
	for _, u := range undos {
		in := u.scope
		in.cleanup, in.undos, in.retried = true, new([]undo), nil
		if u.page.IsZero() {
			s.reportCleanup(in.cleanUp(ctx, u.step.Compensate))
		} else {
			s.reportCleanup(in.child(ctx, protocol.Child{Site: protocol.Site{Path: in.path}, Step: u.step, Undo: u.page}).Error)
		}
	}
}

// cleanUp runs a compensation or a finally. It is a block of its own, which nothing undoes once it has succeeded.
func (s scope) cleanUp(ctx workflow.Context, steps []*plan.Step) *plan.Error {
	r, _ := s.guarded(ctx, func() result { return s.sequence(ctx, steps) })
	return r.failure
}

// isOpen is false for a run that has told the store of its success. A cancel that
// comes at that moment makes Temporal run the last workflow task again, canceled.
func (r *run) isOpen(ctx workflow.Context) bool {
	if r.Child != nil || r.root.Err() == nil {
		return true
	}
	if r.stillOpen == nil {
		open := true
		_ = local(ctx, protocol.BeginActivity, "cancel", r.Run, &open) // in doubt, compensate
		r.stillOpen = &open
	}
	return *r.stillOpen
}

func (r *run) reportCleanup(failures ...*plan.Error) {
	for _, failure := range failures {
		if failure != nil && len(r.cleanupErrors) < maxCleanupErrors {
			r.cleanupErrors = append(r.cleanupErrors, failure)
		}
	}
}
