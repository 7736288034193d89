// Package activities joins the interpreter to the rest of Reachflow: it holds
// the activities that a run asks for, and the Temporal workers that run both.
package activities

import (
	"context"
	"log/slog"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/reachflow/reachflow/internal/dispatch"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/values"
)

// Store is where runs write what people query.
type Store interface {
	// BeginRun claims a run's row, and tells whether the run is still wanted.
	BeginRun(ctx context.Context, run protocol.RunRef) (bool, error)
	SaveJournal(ctx context.Context, j protocol.Journal) error
}

// Config holds what the activities work with.
type Config struct {
	// Zone names the network that this worker can reach. Default: protocol.DefaultZone.
	Zone       string
	Dispatcher *dispatch.Dispatcher
	Values     *values.Values
	Store      Store
	Log        *slog.Logger
}

const (
	heartbeatEvery = 2 * time.Second
	// saveWithin keeps a store that hangs from holding a run's calls back.
	saveWithin = 30 * time.Second
)

func (c Config) record(ctx context.Context, report protocol.Report) (protocol.Receipt, error) {
	var receipt protocol.Receipt
	run := report.Journal.Run
	for _, target := range report.Targets {
		receipt.Routes = append(receipt.Routes, c.Dispatcher.Route(ctx, run.Namespace, target))
	}
	ctx, cancel := context.WithTimeout(ctx, saveWithin)
	defer cancel()
	if err := c.Store.SaveJournal(ctx, report.Journal); err != nil {
		c.Log.WarnContext(ctx, "saving a run's steps; it will be tried again", "run", run.ID, "error", err)
		receipt.Unsaved = true
	}
	return receipt, nil
}

func (c Config) call(ctx context.Context, call protocol.Call) (protocol.Outcome, error) {
	defer keepAlive(ctx)()
	outcome, err := c.Dispatcher.Call(ctx, call, activity.GetInfo(ctx).Attempt > 1)
	if err != nil || outcome.Error == nil {
		return outcome, err
	}
	return outcome, temporal.NewApplicationErrorWithOptions(outcome.Error.Message, string(outcome.Error.Type), temporal.ApplicationErrorOptions{
		NonRetryable: true, Details: []any{outcome}, Category: temporal.ApplicationErrorCategoryBenign,
	})
}

// keepAlive sends heartbeats until stop is called. A short activity sends none.
func keepAlive(ctx context.Context) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(heartbeatEvery):
				activity.RecordHeartbeat(ctx)
			}
		}
	}()
	return stop
}
