package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// vet fails an attempt whose output is not what the step asks for.
func (x *execution) vet(ctx workflow.Context, r result) result {
	if r.failure != nil {
		return r
	}
	miss := x.missesSchema(ctx, r.output)
	if miss == nil && !x.step.Expect.IsZero() {
		var met bool
		if met, miss = x.bind("output", protocol.Tree{Value: r.output}).holds(ctx, "expect", x.step.Expect); !met && miss == nil {
			miss = plan.Errorf(plan.InvalidOutput, "the output %s does not meet expect: %v", describe(orNull(r.output)), x.step.Expect.Source())
		}
	}
	if miss == nil {
		return r
	}
	miss.Agent, x.uncertain = r.agent, x.step.Kind == plan.KindCall || x.step.Kind == plan.KindFlow
	if n := len(x.record.Attempts); n > 0 {
		x.record.Attempts[n-1].Error = miss
	}
	return result{failure: miss, rejected: r.output, agent: r.agent, branches: r.branches, answeredBy: r.answeredBy}
}

func (x *execution) missesSchema(ctx workflow.Context, output protocol.Value) *plan.Error {
	// An ensemble's schema is for each of its answers.
	if x.step.OutputSchema.IsZero() || x.step.Call != nil && x.step.Call.Ensemble > 0 {
		return nil
	}
	// A schema's cost cannot be counted, so it is checked outside workflow code.
	var checked protocol.Evaluated
	check := protocol.Validation{Namespace: x.Run.Namespace, Schema: x.step.OutputSchema, Value: output}
	if err := local(ctx, protocol.ValidateActivity, x.path, check, &checked); err != nil {
		return interrupted(err)
	}
	return checked.Error
}
