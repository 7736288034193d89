package dispatch

import (
	"context"
	"errors"
	"time"

	"github.com/reachflow/reachflow/internal/protocol"
)

// ErrGivenUp, as the cause of the end of Call's context, makes it cancel its task even if Cancel cannot.
var ErrGivenUp = errors.New("the run has given the call up")

// stopWithin bounds the wait for an agent to end a canceled task.
const stopWithin = 5 * time.Second

// Cancel gives an attempt up: nothing more is sent for it, and its task is
// canceled. An error means that it must be repeated.
func (d *Dispatcher) Cancel(ctx context.Context, call protocol.Call) (protocol.Outcome, error) {
	a := d.newAttempt(call)
	sent, err := d.store.CloseSend(ctx, a.sendRecord())
	if err != nil {
		return protocol.Outcome{}, err
	}
	if sent.Agent == "" {
		return protocol.Outcome{}, nil
	}
	if a.adopt(sent) == nil {
		a.stopTask(ctx)
	}
	return a.conclude(nil)
}

// stopTask cancels the attempt's task, if it has one, and waits a while for its end.
func (a *attempt) stopTask(ctx context.Context) {
	if a.task.ID == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopWithin)
	defer cancel()
	if err := a.agents.Cancel(ctx, a.endpoint, a.task.ID); err != nil {
		a.log.WarnContext(ctx, "canceling a task", "agent", a.instance.Agent, "task", a.task.ID, "error", err)
		return
	}
	_, _ = a.agents.Follow(ctx, a.endpoint, a.task, nil) // however it ends, the attempt is over
}
