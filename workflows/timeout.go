package workflows

import (
	"cmp"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/plan"
)

// withTimeout bounds the whole of a step, its retries included. A call's
// timeout is for one attempt instead, and travels in its route.
func (x *execution) withTimeout(ctx workflow.Context) result {
	if x.step.Timeout == 0 || x.step.Kind == plan.KindCall {
		return x.withRetries(ctx)
	}
	late := plan.Errorf(plan.Timeout, "the step did not end within %s", x.step.Timeout)
	return x.bounded(ctx, x.withRetries, late, func(workflow.Context) bool { return false })
}

// bounded cancels work, and fails it as late, when the step's timeout has passed and extend does not grant it again.
func (x *execution) bounded(ctx workflow.Context, work func(workflow.Context) result, late *plan.Error, extend func(workflow.Context) bool) result {
	bounded, cancel := workflow.WithCancel(ctx)
	defer cancel()
	expired := false
	workflow.Go(bounded, func(ctx workflow.Context) {
		for x.runDownClock(ctx) {
			if expired = !extend(ctx); expired {
				cancel()
				return
			}
		}
	})
	r := work(bounded)
	if expired && ctx.Err() == nil && r.failure != nil && r.failure.Type == plan.Canceled {
		r.failure = late
	}
	return r
}

// runDownClock returns true when the step's timeout has passed, not counting
// the time in which a person was awaited, and false if ctx ends first.
func (x *execution) runDownClock(ctx workflow.Context) bool {
	options := workflow.AwaitOptions{Timeout: time.Duration(x.step.Timeout), TimerOptions: workflow.TimerOptions{Summary: cmp.Or(x.path, "limits") + " (timeout)"}}
	for {
		if workflow.Await(ctx, func() bool { return !x.standsStill() }) != nil {
			return false
		}
		began := workflow.Now(ctx)
		if paused, err := workflow.AwaitWithOptions(ctx, options, func() bool { return x.standsStill() }); !paused {
			return err == nil
		}
		options.Timeout = max(options.Timeout-workflow.Now(ctx).Sub(began), time.Millisecond)
	}
}

func (x *execution) standsStill() bool { return x.asking > 0 || x.held && !x.cleanup }
