package dispatch

import (
	"context"
	"encoding/json"

	"github.com/google/uuid"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// Answer is what an agent gave for a call made outside a run.
type Answer struct {
	Output   json.RawMessage
	Text     string
	Agent    string
	Instance string
	TaskID   string
}

// Direct makes a call outside any run, while its caller waits. It moves on to
// another instance where a step would retry, but never backs off. A failed call is a *plan.Error.
func (d *Dispatcher) Direct(ctx context.Context, o protocol.Origin, skill string, with json.RawMessage, text string) (Answer, error) {
	routed := d.Route(ctx, o.Namespace, protocol.Target{Skill: skill})
	if routed.Error != nil {
		return Answer{}, routed.Error
	}
	retry := plan.Retry{Attempts: plan.DefaultCallAttempts}
	call := protocol.Call{Run: protocol.RunRef{Origin: o}, Key: uuid.NewString(), Route: routed.Route}
	for call.Attempt = 1; ; call.Attempt++ {
		a := d.newAttempt(call)
		a.message.Data, a.message.Text = with, text
		outcome, err := a.conclude(a.deliver(ctx))
		switch {
		case err != nil:
			a.stopTask(ctx)
			return Answer{}, err
		case outcome.Error == nil:
			return a.answer()
		case !outcome.Untried || !retry.Allows(call.Attempt, outcome.Error.Type, call.Route.Idempotent):
			return Answer{}, outcome.Error
		}
		call.Avoid = append(call.Avoid, outcome.InstanceKey())
	}
}

func (a *attempt) answer() (answer Answer, err error) {
	answer = Answer{Output: a.task.Data, Text: a.task.Text, Agent: a.instance.Agent, Instance: a.instance.ID, TaskID: a.task.ID}
	if len(answer.Output) == 0 {
		answer.Output, err = plan.Encode(answer.Text)
	}
	return answer, err
}
