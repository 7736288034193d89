package app

import (
	"context"
	"errors"
	"time"

	"github.com/reachflow/reachflow/internal/events"
	"github.com/reachflow/reachflow/internal/groups"
	"github.com/reachflow/reachflow/internal/memory"
	"github.com/reachflow/reachflow/internal/runs"
	"github.com/reachflow/reachflow/internal/wakes"
)

// sweepPeriod is how long the place of a run that was ended by force can stay unused.
const sweepPeriod = time.Second

// shared is what runs share with each other and with the outside.
type shared struct {
	memory *memory.Memory
	events *events.Events
	groups *groups.Groups
	wakes  *wakes.Sender
}

func (a *App) openShared() {
	sender := wakes.New(a.store, runs.Temporal{Client: a.temporal}.Wake, a.config.Log)
	a.shared = shared{
		memory: memory.New(memory.Config{Store: a.store, Ranker: a.ranker}),
		events: events.New(a.store, a.values, sender), groups: groups.New(a.store, sender), wakes: sender,
	}
}

// keepSwept clears up after ended runs, and sends lost wakes again, until ctx ends.
func (a *App) keepSwept(ctx context.Context) {
	s := a.shared
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(sweepPeriod):
		}
		err := errors.Join(s.groups.Sweep(ctx), s.wakes.Resend(ctx, time.Now()), s.events.Sweep(ctx), s.memory.Sweep(ctx))
		if err != nil && !failing && ctx.Err() == nil {
			a.config.Log.Warn("cannot clear up after ended runs or wake waiting ones; trying again", "error", err)
		}
		failing = err != nil
	}
}
