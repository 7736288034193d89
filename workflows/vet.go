package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/protocol"
)

// vet fails an attempt whose output is not what the step asks for.
func (x *execution) vet(ctx workflow.Context, r result) result {
	if r.failure != nil || x.step.OutputSchema.IsZero() {
		return r
	}
	// A schema's cost cannot be counted, so it is checked outside workflow code.
	var checked protocol.Evaluated
	check := protocol.Validation{Namespace: x.Run.Namespace, Schema: x.step.OutputSchema, Value: r.output}
	if err := local(ctx, protocol.ValidateActivity, x.path, check, &checked); err != nil {
		return failed(interrupted(err))
	}
	if checked.Error == nil {
		return r
	}
	checked.Error.Agent = r.agent
	if n := len(x.record.Attempts); n > 0 {
		x.record.Attempts[n-1].Error = checked.Error
	}
	return result{failure: checked.Error, rejected: r.output, agent: r.agent, branches: r.branches}
}
