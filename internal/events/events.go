// Package events keeps what is sent to a run from outside, until a wait step takes it.
package events

import (
	"context"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/values"
	"github.com/reachflow/reachflow/internal/wakes"
)

const (
	// MaxName is the longest name of an event, in characters.
	MaxName = 200
	// MaxKept is the most events that one run holds and no step has taken.
	MaxKept = 10_000
)

// Event is what is sent to a run.
type Event struct {
	Run  protocol.RunRef
	Name string
	// Key, if set, makes one event of any number of repeats.
	Key string
}

// Store keeps each run's events in the order in which they came.
type Store interface {
	// KeepEvent returns the wakes that it stored for the steps that wait. It is a fault.NotFound
	// with no such run, and a fault.Conflict if the run has ended, holds most events already, or
	// had another event under the same key.
	KeepEvent(ctx context.Context, e Event, payload protocol.Value, most int) ([]wakes.Wake, error)
	// TakeEvent does what protocol.EventWait asks.
	TakeEvent(ctx context.Context, w protocol.EventWait) (protocol.Event, error)
	// DropEndedEvents removes the events and waits of runs that have ended.
	DropEndedEvents(ctx context.Context) error
}

// Events is safe for concurrent use.
type Events struct {
	store  Store
	values *values.Values
	wakes  *wakes.Sender
}

// New returns the events kept in store.
func New(store Store, v *values.Values, sender *wakes.Sender) *Events {
	return &Events{store, v, sender}
}

// Send returns once the event is stored. An empty payload is null.
func (s *Events) Send(ctx context.Context, e Event, payload json.RawMessage) error {
	if strings.TrimSpace(e.Name) == "" || utf8.RuneCountInString(e.Name) > MaxName {
		return fault.Invalid.Errorf("an event needs a name that is not blank, of at most %d characters", MaxName)
	}
	payload, err := normalize(payload)
	if err != nil {
		return fault.Invalid.Errorf("reading the payload of the event %q: %v", e.Name, err)
	}
	value, err := s.values.Keep(ctx, e.Run.Namespace, payload)
	if err != nil {
		return err
	}
	owed, err := s.store.KeepEvent(ctx, e, value, MaxKept)
	if err == nil {
		s.wakes.Send(ctx, owed)
	}
	return err
}

// normalize refuses what no expression could read, and writes equal payloads alike.
func normalize(payload json.RawMessage) (json.RawMessage, error) {
	if len(payload) == 0 {
		return plan.Encode(nil)
	}
	decoded, err := plan.Decode(payload)
	if err != nil {
		return nil, err
	}
	return plan.Encode(decoded)
}

// Take is protocol.EventActivity.
func (s *Events) Take(ctx context.Context, w protocol.EventWait) (protocol.Event, error) {
	return s.store.TakeEvent(ctx, w)
}

// Sweep forgets the events of runs that have ended.
func (s *Events) Sweep(ctx context.Context) error { return s.store.DropEndedEvents(ctx) }
