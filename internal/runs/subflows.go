package runs

import (
	"context"
	"errors"
	"fmt"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/values"
)

// subflowFinder serves the checker from the store, and keeps an outage apart from a flow that is missing.
type subflowFinder struct {
	ctx       context.Context
	flows     FlowStore
	namespace string
	outage    error
}

func (f *subflowFinder) find(name string, version int) (*plan.Flow, int, error) {
	if f.outage != nil {
		return nil, 0, f.outage
	}
	flow, err := f.flows.Flow(f.ctx, f.namespace, name, version)
	if err != nil && !errors.Is(err, fault.NotFound) {
		f.outage = err
	}
	return flow.Plan, flow.Version, err
}

// pins lists the versions of a flow's subflows, which are part of what it is.
func pins(flow *plan.Flow) (list []byte) {
	for _, steps := range [][]*plan.Step{flow.Steps, flow.Finally} {
		plan.Walk(steps, func(s *plan.Step) bool {
			if s.Flow != nil {
				list = fmt.Appendf(list, "\x00%s@%d", s.Flow.Name, s.Flow.Version)
			}
			return true
		})
	}
	return list
}

// Subflows gives running flows the flows that they call.
type Subflows struct {
	// Plan returns a version's plan, even a deleted one's.
	Plan   func(ctx context.Context, namespace, name string, version int) (*plan.Flow, error)
	Values *values.Values
}

// Admit is protocol.SubflowActivity.
func (s Subflows) Admit(ctx context.Context, sub protocol.Subflow) (admitted protocol.Admitted, err error) {
	flow, err := s.Plan(ctx, sub.Namespace, sub.Name, sub.Version)
	if err == nil {
		admitted.Input, err = s.input(ctx, flow, sub)
	}
	if admitted.Error, err = values.Failure(err); admitted.Error == nil {
		admitted.Plan = flow
	}
	return admitted, err
}

func (s Subflows) input(ctx context.Context, flow *plan.Flow, sub protocol.Subflow) (protocol.Value, error) {
	input, err := s.Values.Decode(ctx, sub.Namespace, sub.Input)
	if err != nil {
		return protocol.Value{}, err
	}
	if input == nil {
		input = map[string]any{}
	}
	kept, err := admitInput(ctx, s.Values, sub.Namespace, flow, input)
	if wrong, ok := errors.AsType[*InputError](err); ok {
		return kept, plan.Misfit(plan.InvalidInput, wrong.Error(), wrong.Violations)
	}
	return kept, err
}
