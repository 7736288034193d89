// Package groups queues the runs of a concurrency group: first come, first served.
package groups

import (
	"context"

	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/wakes"
)

// Store keeps the queues. Each change also frees the places of runs that have
// ended, gives free places to the head of the queue, and returns the wakes that it stored for them.
type Store interface {
	// EnterGroup puts a seat at the end of the queue, unless it is there already or its run has a place.
	EnterGroup(ctx context.Context, seat protocol.Seat) (seated bool, owed []wakes.Wake, err error)
	LeaveGroup(ctx context.Context, seat protocol.Seat) ([]wakes.Wake, error)
	// FreeEndedSeats removes the seats of the runs that ended without leaving.
	FreeEndedSeats(ctx context.Context) ([]wakes.Wake, error)
}

// Groups is safe for concurrent use.
type Groups struct {
	store Store
	wakes *wakes.Sender
}

// New returns the groups kept in store.
func New(store Store, sender *wakes.Sender) *Groups { return &Groups{store, sender} }

// Enter is protocol.EnterActivity.
func (g *Groups) Enter(ctx context.Context, seat protocol.Seat) (bool, error) {
	seated, owed, err := g.store.EnterGroup(ctx, seat)
	return seated, g.wake(ctx, owed, err)
}

// Leave is protocol.LeaveActivity.
func (g *Groups) Leave(ctx context.Context, seat protocol.Seat) error {
	owed, err := g.store.LeaveGroup(ctx, seat)
	return g.wake(ctx, owed, err)
}

// Sweep hands on the places of runs that could not leave, such as those canceled with force.
func (g *Groups) Sweep(ctx context.Context) error {
	owed, err := g.store.FreeEndedSeats(ctx)
	return g.wake(ctx, owed, err)
}

// wake sends nothing after an error, since the change may not have been committed.
func (g *Groups) wake(ctx context.Context, owed []wakes.Wake, err error) error {
	if err == nil {
		g.wakes.Send(ctx, owed)
	}
	return err
}
