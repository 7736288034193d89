// Package zones knows which zones have a worker, and runs errands on them for
// processes that cannot reach a zone's agents themselves.
package zones

import (
	"context"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"go.temporal.io/sdk/client"

	"github.com/reachflow/reachflow/internal/values"
)

const (
	attendEvery = 5 * time.Second
	// presence is how long a worker that has gone silent still counts.
	presence    = 3 * attendEvery
	leaveWithin = 2 * time.Second
)

// Store keeps the workers that are present in each zone.
type Store interface {
	AttendZone(ctx context.Context, zone, worker string, now, until time.Time) (senior bool, err error)
	LeaveZone(ctx context.Context, zone, worker string) error
	ZoneAttended(ctx context.Context, zone string, now time.Time) (bool, error)
}

// Zones is every zone, as any process sees them.
type Zones struct {
	Store    Store
	Temporal client.Client
	// Values carries errands and answers that are too large for Temporal.
	Values *values.Values
	Log    *slog.Logger
}

// HasWorker tells whether a worker of the zone is running.
func (z Zones) HasWorker(ctx context.Context, zone string) (bool, error) {
	return z.Store.ZoneAttended(ctx, zone, time.Now())
}

// Attend counts this process as a worker of the zone until ctx ends. It runs
// duty for as long as it is the zone's senior worker, and waits for it to return.
// While the database is down, each worker keeps the role that it had.
func (z Zones) Attend(ctx context.Context, zone string, duty func(context.Context)) {
	worker := uuid.NewString()
	var resign func()
	for ctx.Err() == nil {
		now := time.Now()
		switch senior, err := z.Store.AttendZone(ctx, zone, worker, now, now.Add(presence)); {
		case err != nil:
			z.Log.Debug("cannot tell the other processes of this worker", "zone", zone, "error", err)
		case senior && resign == nil:
			resign = begin(ctx, duty)
		case !senior && resign != nil:
			resign()
			resign = nil
		}
		select {
		case <-ctx.Done():
		case <-time.After(attendEvery):
		}
	}
	if resign != nil {
		resign()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveWithin)
	defer cancel()
	_ = z.Store.LeaveZone(ctx, zone, worker) // its presence also ends by itself
}

func begin(ctx context.Context, duty func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		duty(ctx)
	}()
	return func() { cancel(); <-done }
}
