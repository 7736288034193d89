// Package wakes tells workflows to look again at what they wait for. A wake is
// stored with the change that causes it, and stays until it has been delivered.
package wakes

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/reachflow/reachflow/internal/fault"
)

const (
	// grace leaves a new wake to the process that stored it.
	grace = 2 * time.Second
	batch = 500
)

// Wake is a signal that is owed to the waiter with Key in Workflow.
type Wake struct{ ID, Workflow, Key string }

// Store holds the wakes that are owed.
type Store interface {
	// OwedWakes lists those stored before a time, the oldest first.
	OwedWakes(ctx context.Context, before time.Time, limit int) ([]Wake, error)
	ForgetWake(ctx context.Context, id string) error
}

// Signal sends protocol.WakeSignal. For a workflow that has ended it gives a fault.NotFound.
type Signal func(ctx context.Context, workflow, key string) error

// Sender delivers wakes at least once. It is safe for concurrent use.
type Sender struct {
	store  Store
	signal Signal
	log    *slog.Logger
}

// New returns a Sender. A nil log is the default one.
func New(store Store, signal Signal, log *slog.Logger) *Sender {
	return &Sender{store, signal, cmp.Or(log, slog.Default())}
}

// Send delivers wakes that have just been stored. What it cannot deliver is left to Resend.
func (s *Sender) Send(ctx context.Context, owed []Wake) {
	if err := s.deliver(ctx, owed); err != nil {
		s.log.WarnContext(ctx, "waking a run; it will be tried again", "error", err)
	}
}

// Resend delivers a batch of the wakes that should have been delivered by now.
func (s *Sender) Resend(ctx context.Context, now time.Time) error {
	owed, err := s.store.OwedWakes(ctx, now.Add(-grace), batch)
	if err != nil {
		return err
	}
	return s.deliver(ctx, owed)
}

// deliver stops at an outage, but lets no single workflow's refusal hold up the others.
func (s *Sender) deliver(ctx context.Context, owed []Wake) (failures error) {
	for _, w := range owed {
		err := s.signal(ctx, w.Workflow, w.Key)
		if err == nil || errors.Is(err, fault.NotFound) {
			err = s.store.ForgetWake(ctx, w.ID)
		}
		if failures = errors.Join(failures, err); fault.Passing(err) {
			break
		}
	}
	return failures
}
