package dispatch

import (
	"context"
	"errors"
	"time"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
)

func (a *attempt) sendID() SendID {
	return SendID{Namespace: a.call.Run.Namespace, Key: a.call.Key, Attempt: a.call.Attempt}
}

func (a *attempt) sendRecord() Send {
	return Send{
		SendID: a.sendID(), Caller: a.call.Run.Caller, RunID: a.call.Run.ID, MessageID: a.message.ID,
		Agent: a.instance.Agent, Instance: a.instance.ID, TaskID: a.task.ID, CreatedAt: a.outcome.StartedAt,
	}
}

// claim wins the right to send a message that must not be repeated.
func (a *attempt) claim(ctx context.Context) error {
	if a.call.Route.Idempotent || !a.inRun() {
		return nil
	}
	var stored Send
	err := insist(ctx, func() (err error) {
		stored, _, err = a.store.InsertSend(ctx, a.sendRecord())
		return err
	})
	switch {
	case err != nil:
		return err
	case stored.Closed:
		return givenUp()
	// The message id tells whose record it is, even if the answer to an earlier insert was lost.
	case stored.MessageID != a.message.ID:
		return fault.Unavailable.Errorf("another worker has sent this attempt")
	}
	return nil
}

// attach adds the task's id to the send record, so that another worker can follow or cancel it.
func (a *attempt) attach(ctx context.Context) error {
	if !a.inRun() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	stored, err := a.store.AttachTask(ctx, a.sendRecord())
	if err != nil {
		a.log.WarnContext(ctx, "recording a task's id; if this worker dies its outcome will be unknown", "run", a.call.Run.ID, "step", a.call.Path, "error", err)
		return nil
	}
	if stored.Closed {
		a.stopTask(ctx)
		return givenUp()
	}
	return nil
}

// resume takes over an attempt that a lost worker began.
func (a *attempt) resume(ctx context.Context, sent Send) error {
	if sent.Closed {
		return givenUp()
	}
	if err := a.adopt(sent); err != nil {
		return err
	}
	if a.task.ID == "" {
		return plan.Errorf(plan.OutcomeUnknown, "the worker was lost while it sent the call to agent %q, which may or may not have done the work", sent.Agent)
	}
	return a.converse(ctx, a.follow)
}

// adopt aims the attempt at the instance and task in a send record.
func (a *attempt) adopt(sent Send) error {
	a.outcome.Agent, a.outcome.Instance, a.outcome.StartedAt, a.task.ID = sent.Agent, sent.Instance, sent.CreatedAt, sent.TaskID
	instance, ok := a.registry.Instance(sent.Namespace, sent.Agent, sent.Instance)
	if !ok {
		return plan.Errorf(plan.OutcomeUnknown, "the call was sent to instance %q of agent %q, which is registered no more", sent.Instance, sent.Agent)
	}
	return a.use(instance)
}

func givenUp() *plan.Error { return plan.Errorf(plan.Canceled, "the call was given up") }

// insist repeats a write for as long as the store is down.
func insist(ctx context.Context, write func() error) error {
	for {
		if err := write(); !errors.Is(err, fault.Unavailable) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(500 * time.Millisecond):
		}
	}
}
