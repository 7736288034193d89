package dispatch

import (
	"context"
	"fmt"
	"time"

	"github.com/reachflow/reachflow/a2a"
	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/values"
)

// longestRetryAfter bounds how long an agent can hold a run back.
const longestRetryAfter = time.Hour

func (a *attempt) loadInput(ctx context.Context) (err error) {
	if a.message.Data, err = a.values.Load(ctx, a.call.Run.Namespace, a.call.With); err != nil {
		return valueError(err)
	}
	if string(a.message.Data) == "null" {
		a.message.Data = nil
	}
	text, err := a.values.Decode(ctx, a.call.Run.Namespace, a.call.Text)
	a.message.Text = plan.AsText(text)
	return valueError(err)
}

// keepAnswer puts the answer in the outcome. It waits for a store that is down, since the answer is paid for.
func (a *attempt) keepAnswer(ctx context.Context) error {
	text, err := plan.Encode(a.task.Text)
	if err != nil {
		return plan.AsError(err, plan.InvalidOutput)
	}
	return valueError(insist(ctx, func() (err error) {
		if a.outcome.Output, err = a.values.Keep(ctx, a.call.Run.Namespace, a.task.Data); err != nil {
			return err
		}
		if a.task.Text != "" || len(a.task.Data) == 0 {
			a.outcome.Text, err = a.values.Keep(ctx, a.call.Run.Namespace, text)
		}
		return err
	}))
}

func valueError(err error) error {
	failure, passing := values.Failure(err)
	if failure != nil {
		return failure
	}
	return passing
}

// refused puts an agent's failure in the language's terms.
func (a *attempt) refused(e *a2a.Error) *plan.Error {
	failure := &plan.Error{
		Type:    plan.ErrorType(e.Type),
		Code:    plan.Shorten(e.Code, 200),
		Message: plan.Shorten(fmt.Sprintf("agent %q: %s", a.instance.Agent, e.Message), plan.MaxMessageBytes),
	}
	if len(e.Details) <= plan.MaxMessageBytes {
		failure.Details = e.Details
	}
	if a.task.ID != "" && failure.Type.NotTaken() {
		failure.Type = plan.OutcomeUnknown
	}
	a.outcome.RetryAfter = plan.Duration(min(e.RetryAfter, longestRetryAfter))
	return failure
}

func (a *attempt) conclude(err error) (protocol.Outcome, error) {
	a.outcome.TaskID = a.task.ID
	if err != nil && !fault.Passing(err) {
		failure := plan.AsError(err, plan.OutcomeUnknown)
		failure.Agent, a.outcome.Error = a.outcome.Agent, failure
		a.outcome.Output, a.outcome.Text = protocol.Value{}, protocol.Value{}
		return a.outcome, nil
	}
	a.outcome.Untried = false
	return a.outcome, err
}
