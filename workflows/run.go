// Package workflows is the interpreter: one dynamic Temporal workflow that runs
// any flow's plan. All its code is deterministic. A change to the commands that
// it issues must be guarded by workflow.GetVersion, or running flows break.
package workflows

import (
	"time"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// run is the state that all the steps of one run share.
type run struct {
	protocol.Start
	journal *journal
	pace    *pace
	inbox   *inbox
}

// Interpret runs a flow. Register it as a worker's dynamic workflow.
func Interpret(ctx workflow.Context, args converter.EncodedValues) (any, error) {
	var start protocol.Start
	if err := args.Get(&start); err != nil || start.Plan == nil {
		return nil, temporal.NewNonRetryableApplicationError("this workflow was not started by Reachflow", string(plan.InvalidInput), err)
	}
	lasting, _ := workflow.NewDisconnectedContext(ctx)
	var wanted bool
	if err := local(lasting, protocol.BeginActivity, "begin", start.Run, &wanted); err != nil {
		return nil, err
	}
	if !wanted {
		return nil, temporal.NewNonRetryableApplicationError("the run was withdrawn before it began", string(plan.Canceled), nil)
	}

	r := &run{Start: start, journal: openJournal(lasting, start.Run), pace: newPace(lasting)}
	var err error
	if r.inbox, err = openInbox(lasting); err != nil {
		return nil, err
	}
	output, failure := r.flow(ctx)
	ending := protocol.Ending{Status: statusOf(failure), Output: output, Error: failure, At: workflow.Now(ctx)}
	r.journal.close(lasting, ending)
	switch ending.Status {
	case protocol.Succeeded:
		return output, nil
	case protocol.Canceled:
		return nil, temporal.NewCanceledError()
	default:
		return nil, temporal.NewNonRetryableApplicationError(failure.Message, string(failure.Type), nil, failure)
	}
}

func (r *run) flow(ctx workflow.Context) (protocol.Value, *plan.Error) {
	s := r.topScope()
	last := s.sequence(ctx, r.Plan.Steps)
	if last.failure != nil {
		return protocol.Value{}, last.failure
	}
	if r.Plan.Output.IsZero() {
		return orNull(last.output), nil
	}
	output, failure := s.evaluate(ctx, r.Plan.Output)
	if failure != nil {
		failure.Message = "the flow's output: " + failure.Message
	}
	return output, failure
}

// local runs a local activity. Those fail only while the store is down, so they are tried until they work.
func local(ctx workflow.Context, name, summary string, input, result any) error {
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		Summary:                summary,
		StartToCloseTimeout:    time.Minute,
		ScheduleToCloseTimeout: time.Duration(plan.MaxDuration),
		RetryPolicy:            untilItWorks(),
	})
	return workflow.ExecuteLocalActivity(ctx, name, input).Get(ctx, result)
}

// untilItWorks covers a lost worker and a store that is down. An agent's failure is never retried by Temporal.
func untilItWorks() *temporal.RetryPolicy {
	return &temporal.RetryPolicy{
		InitialInterval:        200 * time.Millisecond,
		MaximumInterval:        5 * time.Second,
		NonRetryableErrorTypes: []string{"PanicError"},
	}
}
