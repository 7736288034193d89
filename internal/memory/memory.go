// Package memory serves the built-in skills memory.put, memory.get,
// memory.delete and memory.search.
package memory

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/reachflow/reachflow/internal/textsearch"
)

// Entry is a key's value. The zero Entry is that of a key that holds nothing.
type Entry struct {
	Key     string          `json:"key,omitempty"`
	Value   json.RawMessage `json:"value,omitempty"`
	Version int64           `json:"version,omitempty"`
}

// Size is what the entry counts towards MaxSpaceBytes.
func (e Entry) Size() int64 { return int64(len(e.Key) + len(e.Value)) }

// Store keeps entries. To each method, one that has expired by now does not exist.
type Store interface {
	// WriteMemory does what Write.Decide says, one write to a space at a time.
	WriteMemory(ctx context.Context, w Write, now time.Time) (Written, error)
	MemoryEntry(ctx context.Context, space Space, key string, now time.Time) (Entry, error)
	// MemoryEntries lists a space's entries in no order.
	MemoryEntries(ctx context.Context, space Space, now time.Time) ([]Entry, error)
	// SweepMemory removes expired entries, and what is kept only for runs that have ended.
	SweepMemory(ctx context.Context, now time.Time) error
	// RunConversation is "" for a run that has none, or does not exist.
	RunConversation(ctx context.Context, namespace, id string) (string, error)
}

// Config is what a Memory works with.
type Config struct {
	Store Store
	// Ranker may be nil, to rank by full text alone.
	Ranker *textsearch.Ranker
	// Now is the clock by which entries expire. Default: time.Now.
	Now func() time.Time
}

// Memory is safe for concurrent use.
type Memory struct{ c Config }

// New returns the memory kept in c.Store.
func New(c Config) *Memory {
	if c.Ranker = cmp.Or(c.Ranker, &textsearch.Ranker{}); c.Now == nil {
		c.Now = time.Now
	}
	return &Memory{c}
}

// Sweep frees the room of entries that have expired, and of the run scope of runs that have ended.
func (m *Memory) Sweep(ctx context.Context) error { return m.c.Store.SweepMemory(ctx, m.c.Now()) }
