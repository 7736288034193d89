package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/plan"
)

func (x *execution) fail(ctx workflow.Context) result {
	message, failure := x.word(ctx, "fail", x.step.Fail.Message)
	if failure != nil {
		return failed(failure)
	}
	code, failure := x.word(ctx, "code", x.step.Fail.Code)
	if failure != nil {
		return failed(failure)
	}
	return failed(&plan.Error{Type: plan.Failed, Code: plan.Shorten(code, 200), Message: plan.Shorten(message, plan.MaxMessageBytes)})
}
