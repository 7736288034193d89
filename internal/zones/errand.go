package zones

import (
	"context"
	"encoding/json"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/protocol"
)

const (
	// errandName is the workflow's and its activity's. Its dot keeps it apart from every flow's name.
	errandName    = "reachflow.errand"
	longestErrand = time.Hour
)

type errand struct {
	Namespace string         `json:"namespace"`
	Zone      string         `json:"zone"`
	Request   protocol.Value `json:"request"`
}

// Answerer does what a request to Send asks.
type Answerer func(ctx context.Context, request json.RawMessage) (json.RawMessage, error)

// Register adds the errand's workflow to the worker of protocol.TaskQueue, and its activity to that of a zone's queue.
func (z Zones) Register(runs worker.WorkflowRegistry, calls worker.ActivityRegistry, answer Answerer) {
	runs.RegisterWorkflowWithOptions(carry, workflow.RegisterOptions{Name: errandName})
	calls.RegisterActivityWithOptions(func(ctx context.Context, e errand) (protocol.Value, error) {
		defer begin(ctx, keepBeating)()
		answered, err := z.run(ctx, e, answer)
		if err != nil {
			// Whoever sent the errand reports its failure, so the worker does not log it as its own.
			err = temporal.NewApplicationErrorWithOptions(err.Error(), string(fault.KindOf(err)),
				temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign})
		}
		return answered, err
	}, activity.RegisterOptions{Name: errandName})
}

func carry(ctx workflow.Context, e errand) (answer protocol.Value, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: protocol.ZoneQueue(e.Zone), ScheduleToStartTimeout: presence, HeartbeatTimeout: presence, StartToCloseTimeout: longestErrand,
		// An errand may make smoke calls, which do real work.
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
	})
	err = workflow.ExecuteActivity(ctx, errandName, e).Get(ctx, &answer)
	return answer, err
}

func (z Zones) run(ctx context.Context, e errand, answer Answerer) (protocol.Value, error) {
	data, err := z.Values.Load(ctx, e.Namespace, e.Request)
	if err == nil {
		data, err = answer(ctx, data)
	}
	if err != nil {
		return protocol.Value{}, err
	}
	return z.Values.Keep(ctx, e.Namespace, data)
}

// keepBeating is also how an activity hears that it has been abandoned.
func keepBeating(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
			activity.RecordHeartbeat(ctx)
		}
	}
}
