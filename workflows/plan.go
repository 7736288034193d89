package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// planned runs a planner's tasks as calls under parallel. They can read each other, and nothing of the flow.
func (x *execution) planned(ctx workflow.Context) result {
	list := protocol.TaskList{Namespace: x.Run.Namespace, Rules: *x.step.Plan}
	var failure *plan.Error
	if list.Tasks, failure = x.evaluate(ctx, list.Rules.Tasks); failure != nil {
		return failed(failure)
	}
	var tasks protocol.Tasks
	x.pace.spend(ctx, min(2*list.Tasks.Size(), protocol.MaxTasksBytes))
	if err := local(ctx, protocol.PlanActivity, x.path, list, &tasks); err != nil {
		return failed(interrupted(err))
	}
	if tasks.Error != nil {
		return result{failure: tasks.Error, rejected: list.Tasks}
	}
	own := &results{byID: map[string]result{}}
	return x.together(ctx, tasks.Steps, func(s scope) scope {
		s.prefix, s.results = x.path+".", own
		return s
	})
}
