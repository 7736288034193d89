package workflows

import (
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
	bounded, cancel := workflow.WithCancel(ctx)
	defer cancel()
	expired := false
	timer := workflow.NewTimerWithOptions(bounded, time.Duration(x.step.Timeout), workflow.TimerOptions{Summary: x.path + " (timeout)"})
	workflow.Go(bounded, func(ctx workflow.Context) {
		if timer.Get(ctx, nil) == nil {
			expired = true
			cancel()
		}
	})
	r := x.withRetries(bounded)
	if expired && ctx.Err() == nil && r.failure != nil && r.failure.Type == plan.Canceled {
		r.failure = plan.Errorf(plan.Timeout, "the step did not end within %s", x.step.Timeout)
	}
	return r
}
