// Package limits holds a skill's rate_limit and concurrency over all processes,
// with counters in the store. Only a skill that declares a limit uses them.
package limits

import (
	"context"
	"sync"
	"time"
)

// horizon is how far ahead a call may book its turn. It is short, so that
// calls which are canceled while they queue leave no long gap.
const horizon = 3 * time.Second

// Skill names one version of a skill.
type Skill struct{ Namespace, Name, Version string }

// Slot is one call's place at an instance.
type Slot struct {
	Skill
	Instance string
	// Holder names the attempt, which has at most one slot.
	Holder string
	// RunID, if set, frees the slot when that run ends.
	RunID   string
	Expires time.Time
}

// Store keeps the counters.
type Store interface {
	// BookTurn returns the skill's next free moment, not before now, and moves
	// that on by gap. If the moment is past latest, it books nothing and ok is false.
	BookTurn(ctx context.Context, s Skill, now, latest time.Time, gap time.Duration) (moment time.Time, ok bool, err error)
	// TakeSlot stores s unless others hold limit slots at its instance.
	TakeSlot(ctx context.Context, s Slot, limit int) (bool, error)
	FreeSlot(ctx context.Context, namespace, holder string) error
}

// Limits is safe for concurrent use.
type Limits struct {
	store Store

	mu    sync.Mutex
	lines map[Skill]map[string]*line
}

// New returns the limits that are counted in store.
func New(store Store) *Limits { return &Limits{store: store, lines: map[Skill]map[string]*line{}} }

// Turn books a moment for one call, and returns the wait until then. If the
// next few seconds are all booked, ok is false: ask again later.
func (l *Limits) Turn(ctx context.Context, s Skill, perSecond float64) (wait time.Duration, ok bool, err error) {
	now := time.Now()
	moment, ok, err := l.store.BookTurn(ctx, s, now, now.Add(horizon), time.Duration(float64(time.Second)/perSecond))
	return max(0, time.Until(moment)), ok, err
}

// Enter takes a slot if the instance has room. Its holder may take it again.
func (l *Limits) Enter(ctx context.Context, s Slot, limit int) (bool, error) {
	return l.store.TakeSlot(ctx, s, limit)
}

// Leave frees the holder's slot, if it has one.
func (l *Limits) Leave(ctx context.Context, s Skill, holder string) error {
	err := l.store.FreeSlot(ctx, s.Namespace, holder)
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, waiting := range l.lines[s] {
		select {
		case waiting.freed <- struct{}{}:
		default:
		}
	}
	return err
}
