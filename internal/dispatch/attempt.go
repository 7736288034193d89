package dispatch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/reachflow/reachflow/a2a"
	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/registry"
)

// attempt is one try of a call. Its methods fail with a *plan.Error where the
// attempt has failed, and with a fault.Passing error where it must be repeated.
type attempt struct {
	*Dispatcher
	call    protocol.Call
	message a2a.Message

	instance registry.Instance
	endpoint a2a.Endpoint
	task     a2a.Task
	outcome  protocol.Outcome
}

func (d *Dispatcher) newAttempt(call protocol.Call) *attempt {
	return &attempt{
		Dispatcher: d,
		call:       call,
		message: a2a.Message{
			ID: uuid.NewString(), Skill: call.Route.Skill, Version: call.Route.Version,
			OperationID: call.Key, Caller: call.Run.Caller,
		},
		outcome: protocol.Outcome{StartedAt: time.Now().UTC()},
	}
}

// Call makes one attempt of a run's step. Set repeated if another worker may
// have begun it. An error means that the attempt has no outcome yet, and must be repeated.
func (d *Dispatcher) Call(ctx context.Context, call protocol.Call, repeated bool) (protocol.Outcome, error) {
	a := d.newAttempt(call)
	err := a.begin(ctx, repeated)
	if err == nil {
		err = a.keepAnswer(ctx)
	}
	if errors.Is(context.Cause(ctx), ErrGivenUp) {
		a.stopTask(ctx)
	}
	return a.conclude(err)
}

func (a *attempt) begin(ctx context.Context, repeated bool) error {
	if repeated {
		sent, err := a.store.Send(ctx, a.sendID())
		if err == nil {
			return a.resume(ctx, sent)
		}
		if !errors.Is(err, fault.NotFound) {
			return err
		}
	}
	if err := a.loadInput(ctx); err != nil {
		return err
	}
	return a.deliver(ctx)
}

// deliver sends the message to the instance that the registry picks, and follows its task to the end.
func (a *attempt) deliver(ctx context.Context) (err error) {
	lease, err := a.registry.Pick(a.call.Run.Namespace, a.call.Route.Skill, a.call.Route.Version, a.call.Avoid)
	if err != nil {
		return plan.AsError(err, plan.NoAgent)
	}
	defer func() {
		if err == nil {
			lease.Done(nil)
		} else {
			lease.Done(plan.AsError(err, plan.Canceled))
		}
	}()
	a.outcome.Untried = lease.Untried
	if err := a.use(lease.Instance); err != nil {
		return err
	}
	if err := a.claim(ctx); err != nil {
		return err
	}
	return a.converse(ctx, func(bounded context.Context) (err error) {
		if a.task, err = a.agents.Send(bounded, a.endpoint, a.message); err != nil || a.task.Done {
			return err
		}
		if err := a.attach(ctx); err != nil {
			return err
		}
		return a.follow(bounded)
	})
}

func (a *attempt) use(instance registry.Instance) error {
	a.instance = instance
	a.outcome.Agent, a.outcome.Instance = instance.Agent, instance.ID
	if err := json.Unmarshal(instance.Endpoint, &a.endpoint); err != nil {
		return fmt.Errorf("reading the stored address of agent %q: %w", instance.Agent, err)
	}
	return nil
}

// converse runs the exchange with the agent under the attempt's timeout.
func (a *attempt) converse(ctx context.Context, exchange func(context.Context) error) error {
	defer a.showInFlight(ctx)()
	bounded, cancel := context.WithTimeout(ctx, time.Duration(a.call.Route.Timeout))
	defer cancel()
	err := exchange(bounded)
	if refusal, ok := errors.AsType[*a2a.Error](err); ok {
		return a.refused(refusal)
	}
	if err != nil && ctx.Err() == nil && bounded.Err() != nil {
		a.stopTask(ctx)
		return plan.Errorf(plan.Timeout, "agent %q at %s did not answer within %s", a.instance.Agent, a.instance.URL, a.call.Route.Timeout)
	}
	return err
}

func (a *attempt) follow(ctx context.Context) error {
	task, err := a.agents.Follow(ctx, a.endpoint, a.task, nil)
	if err == nil {
		a.task = task
	}
	return err
}

// showInFlight notes the attempt on its step, unless it ends too soon for anyone to look.
func (a *attempt) showInFlight(ctx context.Context) (stop func() bool) {
	shown := protocol.Attempt{Number: a.call.Attempt, Agent: a.outcome.Agent, Instance: a.outcome.Instance, TaskID: a.task.ID, StartedAt: a.outcome.StartedAt}
	return time.AfterFunc(100*time.Millisecond, func() {
		if !a.inRun() {
			return
		}
		if err := a.store.NoteAttempt(ctx, a.call.Run, a.call.Path, shown); err != nil && ctx.Err() == nil {
			a.log.WarnContext(ctx, "noting an attempt", "run", a.call.Run.ID, "step", a.call.Path, "error", err)
		}
	}).Stop
}

func (a *attempt) inRun() bool { return a.call.Run.ID != "" }
