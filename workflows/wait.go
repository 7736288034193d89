package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/plan"
)

func (x *execution) wait(ctx workflow.Context) result {
	text, failure := x.word(ctx, "wait", x.step.Wait)
	if failure != nil {
		return failed(failure)
	}
	d, err := plan.ParseDuration(plan.Shorten(text, 80))
	if err != nil {
		return failed(plan.Errorf(plan.Expression, "wait: %v", err))
	}
	return result{failure: x.sleep(ctx, time.Duration(d))}
}
