// Package chores works through rows of the store that any replica may claim.
package chores

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

const period = 250 * time.Millisecond

// Queue is one kind of chore.
type Queue[T any] struct {
	// Name is a plural, for the log.
	Name string
	// AtOnce bounds a replica's chores in flight.
	AtOnce int
	// ClaimFor is how long a chore waits for a replica that died with it.
	ClaimFor time.Duration
	// Claim keeps up to limit due chores from other replicas until a time.
	// Those that it returns beside an error are done too.
	Claim func(ctx context.Context, now, until time.Time, limit int) ([]T, error)
	Do    func(ctx context.Context, chore T)
	Log   *slog.Logger
}

// Work does the chores that fall due. It returns once ctx has ended and none is in flight.
func (q Queue[T]) Work(ctx context.Context) {
	var working sync.WaitGroup
	defer working.Wait()
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	slots, failing := make(chan struct{}, q.AtOnce), false
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		now := time.Now()
		claimed, err := q.Claim(ctx, now, now.Add(q.ClaimFor), cap(slots)-len(slots))
		if err != nil && !failing && ctx.Err() == nil {
			q.Log.Warn("cannot look for "+q.Name+" that are due; trying again", "error", err)
		}
		failing = err != nil
		for _, chore := range claimed {
			slots <- struct{}{}
			working.Go(func() {
				defer func() { <-slots }()
				q.Do(ctx, chore)
			})
		}
	}
}
