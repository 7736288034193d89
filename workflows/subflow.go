package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/protocol"
)

func (x *execution) subflow(ctx workflow.Context) result {
	input, failure := x.evaluate(ctx, x.step.Flow.With)
	if failure != nil {
		return failed(failure)
	}
	site := protocol.Site{Path: x.path, Prefix: x.path + ".", Generation: x.generation, Cleanup: x.cleanup}
	flow := &protocol.Subflow{Namespace: x.Run.Namespace, Name: x.step.Flow.Name, Version: x.step.Flow.Version, Input: input}
	back := x.child(ctx, protocol.Child{Site: site, Subflow: flow})
	x.uncertain = back.Left
	return returned(back)
}

// asSubflow runs the flow that this workflow was started for.
func (x *execution) asSubflow(ctx workflow.Context) result {
	var admitted protocol.Admitted
	if err := local(ctx, protocol.SubflowActivity, x.path, *x.Child.Subflow, &admitted); err != nil {
		return failed(interrupted(err))
	}
	if admitted.Error != nil {
		return failed(admitted.Error)
	}
	x.Plan, x.scope = admitted.Plan, x.bind("input", protocol.Tree{Value: admitted.Input})
	return x.flow(ctx)
}
