package flowtest

import (
	"slices"

	"go.temporal.io/sdk/workflow"
)

const (
	turnSignal = "flowtest-turn"
	shortQueue = 32
)

// turns orders what happens at one moment of virtual time: first come, first
// served, over all the workflows of a run. Left to itself, Temporal's test
// environment starts activities and children on goroutines, in no fixed order.
type turns struct {
	signal func(workflow string)
	queue  []*turn
	// called tells that the workflow at the head of the queue has been signaled.
	called bool
	left   map[string]bool
}

type turn struct {
	workflow string
	// come is nil while the turn is held for a child that has not begun.
	come workflow.Settable
}

// hold keeps a child's place from the moment that it is asked for.
func (t *turns) hold(id string) { t.queue = append(t.queue, &turn{workflow: id}) }

// join lets a workflow take turns, and waits for the one that was held for it.
func (t *turns) join(ctx workflow.Context) (leave func()) {
	id := idOf(ctx)
	lasting, _ := workflow.NewDisconnectedContext(ctx)
	workflow.Go(lasting, func(ctx workflow.Context) {
		for signals := workflow.GetSignalChannel(ctx, turnSignal); signals.Receive(ctx, nil); {
			if t.called {
				t.serve(id)
			}
		}
	})
	its := func(held *turn) bool { return held.workflow == id }
	if i := slices.IndexFunc(t.queue, its); i >= 0 {
		var come workflow.Future
		come, t.queue[i].come = workflow.NewFuture(lasting)
		t.callNext()
		_ = come.Get(lasting, nil)
	}
	return func() {
		t.left[id], t.called = true, t.called && !its(t.queue[0])
		t.queue = slices.DeleteFunc(t.queue, its)
		t.callNext()
	}
}

// take joins the queue, unless the turn's workflow has ended.
func (t *turns) take(next *turn) {
	if !t.left[next.workflow] {
		t.queue = append(t.queue, next)
		t.callNext()
	}
}

// serve gives the head of the queue its turn. Each costs a pass over all of the
// workflow's coroutines, so a long queue is served all at once.
func (t *turns) serve(id string) {
	n := 1
	if len(t.queue) > shortQueue {
		n = len(t.queue)
	}
	for ; n > 0 && t.queue[0].workflow == id; n-- {
		t.queue[0].come.Set(nil, nil)
		t.queue, t.called = t.queue[1:], false
	}
	t.callNext()
}

func (t *turns) callNext() {
	if !t.called && len(t.queue) > 0 && t.queue[0].come != nil {
		t.called = true
		t.signal(t.queue[0].workflow)
	}
}

func idOf(ctx workflow.Context) string { return workflow.GetInfo(ctx).WorkflowExecution.ID }
