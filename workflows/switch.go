package workflows

import "go.temporal.io/sdk/workflow"

// choose runs the first case that holds. With none, the step succeeds with a nil output.
func (x *execution) choose(ctx workflow.Context) result {
	for _, c := range x.step.Switch {
		if !c.When.IsZero() {
			yes, failure := x.holds(ctx, "when", c.When)
			if failure != nil {
				return failed(failure)
			}
			if !yes {
				continue
			}
		}
		return x.sequence(ctx, c.Steps)
	}
	return result{}
}
