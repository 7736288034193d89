package zones

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/protocol"
)

const (
	// joinWithin lets a worker that has just started be found.
	joinWithin      = 2 * time.Second
	lookEvery       = 250 * time.Millisecond
	temporalTimeout = 4 * time.Second
)

// Send has a worker of the zone answer a request, at most once. The worker's fault
// keeps its kind, and a zone with no worker is a fault.Unavailable.
func (z Zones) Send(ctx context.Context, namespace, zone string, request json.RawMessage) (json.RawMessage, error) {
	if err := z.awaitWorker(ctx, zone); err != nil {
		return nil, err
	}
	kept, err := z.Values.Keep(ctx, namespace, request)
	if err != nil {
		return nil, err
	}
	bounded, cancel := context.WithTimeout(ctx, temporalTimeout)
	defer cancel()
	run, err := z.Temporal.ExecuteWorkflow(bounded, client.StartWorkflowOptions{
		ID: errandName + "-" + uuid.NewString(), TaskQueue: protocol.TaskQueue, WorkflowExecutionTimeout: longestErrand,
		StaticSummary: fmt.Sprintf("zone %s, namespace %s", zone, namespace),
	}, errandName, errand{Namespace: namespace, Zone: zone, Request: kept})
	if err != nil {
		return nil, fault.Unavailable.Errorf("cannot reach zone %q through Temporal: %w", zone, err)
	}
	answer, err := z.awaitAnswer(ctx, zone, run)
	if err != nil {
		return nil, err
	}
	return z.Values.Load(ctx, namespace, answer)
}

func (z Zones) awaitWorker(ctx context.Context, zone string) error {
	for deadline := time.Now().Add(joinWithin); time.Now().Before(deadline); {
		if present, err := z.HasWorker(ctx, zone); present || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(lookEvery):
		}
	}
	return noWorker(zone)
}

// awaitAnswer gives up on a zone that loses its last worker, since there may be no other to time the errand out.
func (z Zones) awaitAnswer(ctx context.Context, zone string, run client.WorkflowRun) (answer protocol.Value, err error) {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(attendEvery):
			}
			if present, err := z.HasWorker(ctx, zone); err == nil && !present {
				giveUp(noWorker(zone))
			}
		}
	}()
	if err = run.Get(ctx, &answer); err == nil {
		return answer, nil
	}
	if ctx.Err() != nil {
		z.abandon(ctx, run)
		return answer, context.Cause(ctx)
	}
	if refusal, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		if kind := fault.Kind(refusal.Type()); kind != "" {
			return answer, kind.Errorf("%s", refusal.Message())
		}
		return answer, fmt.Errorf("on a worker of zone %q: %s", zone, refusal.Message())
	}
	if _, ok := errors.AsType[*temporal.TimeoutError](err); ok {
		return answer, fault.Unavailable.Errorf("no worker of zone %q answered in time; check that one is running, and try again", zone)
	}
	return answer, fault.Unavailable.Errorf("waiting for a worker of zone %q: %w", zone, err)
}

// abandon keeps a worker from doing what nobody waits for.
func (z Zones) abandon(ctx context.Context, run client.WorkflowRun) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), temporalTimeout)
	defer cancel()
	_ = z.Temporal.TerminateWorkflow(ctx, run.GetID(), run.GetRunID(), "nobody waits for its answer") // it also times out
}

func noWorker(zone string) error {
	return fault.Unavailable.Errorf(`zone %q has no worker; start "worker --zone %s" where its agents can be reached`, zone, zone)
}
