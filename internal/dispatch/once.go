package dispatch

import (
	"context"
	"errors"
	"time"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
)

// searches is how often, a second apart, an agent is asked for a message that a lost worker may have sent it.
const searches = 4

// once tells that the message must not be sent twice. A repeated reply could answer the next question.
func (a *attempt) once() bool { return a.inRun() && (!a.call.Route.Idempotent || a.call.Turn > 0) }

func (a *attempt) sendID() SendID {
	return SendID{Namespace: a.call.Run.Namespace, Key: a.call.Key, Attempt: a.call.Attempt, Turn: a.call.Turn}
}

func (a *attempt) sendRecord() Send {
	return Send{SendID: a.sendID(), RunID: a.call.Run.ID, CreatedAt: a.outcome.StartedAt, Delivery: Delivery{
		Caller: a.call.Run.Caller, MessageID: a.message.ID, ContextID: a.message.ContextID,
		Agent: a.instance.Agent, Instance: a.instance.ID, Workflow: a.call.Workflow,
	}}
}

// claim wins the right to send a message that must not be repeated.
func (a *attempt) claim(ctx context.Context) error {
	if !a.once() {
		return nil
	}
	var stored Send
	err := insist(ctx, func() (err error) {
		stored, _, err = a.Store.InsertSend(ctx, a.sendRecord())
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
func (a *attempt) attach(ctx context.Context, wakeDigest []byte) error {
	if !a.inRun() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	record := a.sendRecord()
	record.TaskID, record.WakeDigest = a.task.ID, wakeDigest
	stored, err := a.Store.AttachTask(ctx, record)
	a.warn(ctx, "recording a task's id; if this worker dies, its outcome may be unknown", err)
	if stored.Closed {
		a.stopTask(ctx)
		return givenUp()
	}
	return nil
}

// resume takes over a message that a lost worker sent, or was about to.
func (a *attempt) resume(ctx context.Context, sent Send) error {
	if sent.Closed {
		return givenUp()
	}
	if err := a.adopt(ctx, sent); err != nil {
		return err
	}
	if _, err := a.loadThreads(ctx); err != nil {
		return err
	}
	return a.exchange(ctx, func(bounded context.Context) error {
		if sent.TaskID == "" {
			if err := a.search(bounded, searches); err != nil {
				return err
			}
			if err := a.attach(ctx, nil); err != nil {
				return err
			}
		}
		return a.follow(bounded)
	})
}

// adopt aims the attempt at the instance, message and task in a send record.
func (a *attempt) adopt(ctx context.Context, sent Send) error {
	a.outcome.StartedAt, a.message.ID, a.message.ContextID = sent.CreatedAt, sent.MessageID, sent.ContextID
	if sent.TaskID != "" {
		a.task.ID = sent.TaskID
	}
	return a.returnTo(ctx, sent.Agent, sent.Instance)
}

// search looks for the task of a message whose answer was lost. Finding none
// proves nothing, since an agent can answer without a task.
func (a *attempt) search(ctx context.Context, tries int) error {
	for try := 1; ; try++ {
		task, found, err := a.Agents.Find(ctx, a.endpoint, a.message, a.outcome.StartedAt)
		if found {
			if a.task = task; notTaken(err) {
				return nil
			}
			return err
		}
		if try == tries || !pause(ctx, time.Second) {
			break
		}
		// The worker that sent it may be slow, not dead.
		if sent, err := a.Store.Send(ctx, a.sendID()); err == nil && sent.TaskID != "" {
			a.task.ID = sent.TaskID
			return nil
		}
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return plan.Errorf(plan.OutcomeUnknown, "the worker was lost while it sent the call to agent %q, which shows no task for it and may or may not have done the work", a.instance.Agent)
}

func givenUp() *plan.Error { return plan.Errorf(plan.Canceled, "the call was given up") }

// insist repeats a write for as long as the store is down.
func insist(ctx context.Context, write func() error) error {
	for {
		if err := write(); !errors.Is(err, fault.Unavailable) {
			return err
		}
		if !pause(ctx, 500*time.Millisecond) {
			return ctx.Err()
		}
	}
}
