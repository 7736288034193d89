package flowtest

import (
	"fmt"
	"time"

	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/planner"
	"github.com/reachflow/reachflow/internal/protocol"
)

// intercept does a run's activities inside its workflows, where they can take virtual time.
type intercept struct {
	interceptor.WorkerInterceptorBase
	w *world
}

type inbound struct {
	interceptor.WorkflowInboundInterceptorBase
	w *world
}

type outbound struct {
	interceptor.WorkflowOutboundInterceptorBase
	w *world
}

func (i *intercept) InterceptWorkflow(_ workflow.Context, next interceptor.WorkflowInboundInterceptor) interceptor.WorkflowInboundInterceptor {
	return &inbound{interceptor.WorkflowInboundInterceptorBase{Next: next}, i.w}
}

func (i *inbound) Init(next interceptor.WorkflowOutboundInterceptor) error {
	return i.Next.Init(&outbound{interceptor.WorkflowOutboundInterceptorBase{Next: next}, i.w})
}

// ExecuteWorkflow ends the run's own workflow, and so all the others, as soon as the test is stopped.
func (i *inbound) ExecuteWorkflow(ctx workflow.Context, in *interceptor.ExecuteWorkflowInput) (result any, err error) {
	leave, whole, ended := i.w.turns.join(ctx), idOf(ctx) == runID, false
	workflow.Go(ctx, func(ctx workflow.Context) {
		result, err = i.Next.ExecuteWorkflow(ctx, in)
		ended = true
	})
	lasting, _ := workflow.NewDisconnectedContext(ctx)
	_ = workflow.Await(lasting, func() bool { return ended || whole && i.w.stopped })
	leave()
	return result, err
}

func (o *outbound) ExecuteChildWorkflow(ctx workflow.Context, name string, args ...any) workflow.ChildWorkflowFuture {
	if ctx.Err() == nil {
		o.w.turns.hold(workflow.GetChildWorkflowOptions(ctx).WorkflowID)
	}
	return o.Next.ExecuteChildWorkflow(ctx, name, args...)
}

func (o *outbound) ExecuteActivity(ctx workflow.Context, name string, args ...any) workflow.Future {
	return o.ExecuteLocalActivity(ctx, name, args...)
}

func (o *outbound) ExecuteLocalActivity(ctx workflow.Context, name string, args ...any) workflow.Future {
	future, settle := workflow.NewFuture(ctx)
	if ctx.Err() != nil {
		settle.SetError(ctx.Err())
		return future
	}
	if o.w.ctx.Err() != nil {
		o.w.stopf("%v", o.w.ctx.Err())
	}
	if o.w.stopped {
		return future
	}
	delay, finish := o.w.begin(ctx, name, args[0])
	over := o.w.after(ctx, delay)
	workflow.Go(ctx, func(ctx workflow.Context) {
		if err := workflow.Await(ctx, over.IsReady); err != nil || ctx.Err() != nil {
			settle.SetError(ctx.Err())
		} else if result, err := finish(); err != nil {
			o.w.stopf("the test could not do the activity %q: %v", name, err)
		} else {
			settle.SetValue(result)
		}
	})
	return future
}

func (w *world) after(ctx workflow.Context, delay time.Duration) workflow.Future {
	if delay > 0 {
		return workflow.NewTimer(ctx, delay)
	}
	return w.turns.take(ctx)
}

// begin starts an activity, whose result finish gives after the delay.
func (w *world) begin(ctx workflow.Context, name string, input any) (delay time.Duration, finish func() (any, error)) {
	if name == protocol.CallActivity || name == protocol.BuiltinActivity {
		return w.call(input.(protocol.Call))
	}
	result, err := w.do(ctx, name, input)
	return 0, func() (any, error) { return result, err }
}

func (w *world) do(ctx workflow.Context, name string, input any) (any, error) {
	switch name {
	case protocol.BeginActivity, protocol.EnterActivity, protocol.LeaveActivity:
		return true, nil
	case protocol.RecordActivity:
		return w.record(ctx, input.(protocol.Report)), nil
	case protocol.EvaluateActivity:
		return w.values.Evaluate(w.ctx, input.(protocol.Evaluation))
	case protocol.SliceActivity:
		return w.values.Slice(w.ctx, input.(protocol.Slice))
	case protocol.ValidateActivity:
		return w.values.Validate(w.ctx, input.(protocol.Validation))
	case protocol.CancelActivity:
		return takenBy(input.(protocol.Call)), nil
	case protocol.SubflowActivity:
		return w.admitSubflow(input.(protocol.Subflow)), nil
	case protocol.EventActivity:
		return w.event(ctx, input.(protocol.EventWait)), nil
	case protocol.PlanActivity:
		return planner.Planner{Values: w.values, Contract: w.contractOf}.Check(w.ctx, input.(protocol.TaskList))
	case protocol.GrantActivity:
		return nil, w.budgets.Grant(w.ctx, input.(protocol.Exceeded))
	}
	return nil, fmt.Errorf("flow tests have no activity %q", name)
}
