package dispatch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"github.com/reachflow/reachflow/internal/protocol"
)

// cacheWithin keeps a store that hangs from holding back a call that can do without it.
const cacheWithin = 2 * time.Second

// CachedAnswer is an entry of the answer cache. It is a stored document.
type CachedAnswer struct {
	Outcome protocol.Outcome `json:"outcome,omitzero"`
	At      time.Time        `json:"at,omitzero"`
	// Awaits is all that the entry of a parked attempt holds: the digest of its
	// input, which whoever sees its task end no longer has.
	Awaits string `json:"awaits,omitempty"`
}

// AnswerStore keeps the answer cache.
type AnswerStore interface {
	// CachedAnswer returns an entry, or zero if there is none or it has expired.
	CachedAnswer(ctx context.Context, namespace, digest string) (CachedAnswer, error)
	// CacheAnswer replaces an entry, and drops some that have expired.
	CacheAnswer(ctx context.Context, namespace, digest string, a CachedAnswer, expires time.Time) error
}

// inputDigest covers what an answer can depend on. An agent is told its caller, and remembers a conversation.
func (a *attempt) inputDigest() string {
	c, run := a.call, ""
	if c.Route.Builtin {
		run = cmp.Or(c.Serves, c.Run.ID) // a built-in skill can read the run's memory
	}
	input, _ := json.Marshal([]any{ // all of it came as JSON
		c.Route.Skill, c.Route.Version, c.Route.Selector, c.Route.ParseText, c.With, c.Text, c.Files, c.Run.Caller, c.Conversation, run,
	})
	sum := sha256.Sum256(input)
	return hex.EncodeToString(sum[:])
}

// recall makes a cached answer the outcome, if there is one young enough for this step.
// A retry goes to an agent, since the cached answer may be what the step has turned down.
func (a *attempt) recall(ctx context.Context) bool {
	if a.call.Route.Cache == 0 || a.call.Task != nil || a.call.Attempt > 1 {
		return false
	}
	entry := a.cached(ctx, a.inputDigest())
	if entry.At.IsZero() || time.Since(entry.At) >= time.Duration(a.call.Route.Cache) {
		return false
	}
	entry.Outcome.Cached, entry.Outcome.StartedAt = true, a.outcome.StartedAt
	a.outcome = entry.Outcome
	return true
}

// remember caches an answer. One that took a reply to a question depends on more than its input.
func (a *attempt) remember(ctx context.Context) {
	o, route := a.outcome, a.call.Route
	if route.Cache == 0 || a.call.Turn > 0 || o.Error != nil || !a.task.Done && (o.Open == nil || o.Inquiry != nil) {
		return
	}
	digest, lasts := a.inputDigest(), time.Duration(route.Cache)
	entry := CachedAnswer{At: time.Now(), Outcome: protocol.Outcome{
		Agent: o.Agent, Instance: o.Instance, Output: o.Output, Text: o.Text, Files: o.Files, Warnings: o.Warnings,
	}}
	switch {
	case o.Open != nil:
		digest, entry, lasts = a.holder(), CachedAnswer{Awaits: digest}, time.Duration(route.Timeout)
	case a.late:
		if digest = a.cached(ctx, a.holder()).Awaits; digest == "" {
			return
		}
	}
	bounded, cancel := context.WithTimeout(ctx, cacheWithin)
	defer cancel()
	a.warn(ctx, "caching an answer", a.Store.CacheAnswer(bounded, a.call.Run.Namespace, digest, entry, time.Now().Add(lasts)))
}

// cached takes a failure for a miss.
func (a *attempt) cached(ctx context.Context, digest string) CachedAnswer {
	bounded, cancel := context.WithTimeout(ctx, cacheWithin)
	defer cancel()
	entry, err := a.Store.CachedAnswer(bounded, a.call.Run.Namespace, digest)
	if a.warn(ctx, "looking for a cached answer", err); err != nil {
		return CachedAnswer{}
	}
	return entry
}
