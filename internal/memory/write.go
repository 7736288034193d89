package memory

import (
	"encoding/json"
	"time"

	"github.com/reachflow/reachflow/internal/plan"
)

// The limits. A search reads a whole space, which is why a space has any.
const (
	MaxValueBytes   = 1 << 20
	MaxSpaceEntries = 100_000
	MaxSpaceBytes   = 128 << 20
)

// Write is a put or, with no Value, a delete.
type Write struct {
	Space Space
	Key   string
	Value json.RawMessage
	// Expires is zero for an entry that is kept for ever.
	Expires   time.Time
	IfVersion *int64
	// Run and Attempt name a write that may be repeated. While that run is
	// open, a repeat changes nothing and gives the first one's result.
	Run, Attempt string
}

// Tally is what a space holds.
type Tally struct {
	Entries, Bytes int64
	// Retired is the highest version that a deleted or expired entry had. New
	// keys start above it, so that a stale if_version never matches a key that was made again.
	Retired int64
}

// Remove counts an entry out for good.
func (t *Tally) Remove(size, version int64) {
	t.Entries, t.Bytes, t.Retired = t.Entries-1, t.Bytes-size, max(t.Retired, version)
}

// Written is the result of a Write.
type Written struct {
	// Entry is the one that was deleted, or only the version of the one that was put.
	Entry   Entry       `json:"entry,omitzero"`
	Refusal *plan.Error `json:"refusal,omitempty"`
}

// Decide gives the result of the write over the key's present entry, and counts it into the tally.
func (w Write) Decide(present Entry, tally *Tally) Written {
	if w.Value == nil {
		if present.Version > 0 {
			tally.Remove(present.Size(), present.Version)
		}
		return Written{Entry: present}
	}
	if w.IfVersion != nil && *w.IfVersion != present.Version {
		return Written{Refusal: w.conflict(present.Version)}
	}
	after, version := *tally, present.Version+1
	after.Bytes += Entry{Key: w.Key, Value: w.Value}.Size() - present.Size()
	if present.Version == 0 {
		after.Entries, version = after.Entries+1, after.Retired+1
	}
	if after.Entries > MaxSpaceEntries || after.Bytes > MaxSpaceBytes {
		return Written{Refusal: plan.Errorf(plan.TooLarge, "the scope has no room for the key %.200q: it holds at most %d keys and %d MiB; delete some, or give them a ttl",
			w.Key, MaxSpaceEntries, MaxSpaceBytes>>20)}
	}
	*tally = after
	return Written{Entry: Entry{Version: version}}
}

func (w Write) conflict(version int64) *plan.Error {
	if version == 0 {
		return plan.Errorf(plan.Conflict, "the key %.200q holds nothing, and if_version is %d; 0 creates it", w.Key, *w.IfVersion)
	}
	return plan.Errorf(plan.Conflict, "the key %.200q is at version %d, and if_version is %d; read it again", w.Key, version, *w.IfVersion)
}
