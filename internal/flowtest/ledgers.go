package flowtest

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/reachflow/reachflow/internal/budgets"
	"github.com/reachflow/reachflow/internal/memory"
)

// heldBudgets is the budgets.Store of one run.
type heldBudgets struct {
	paid     map[budgets.Attempt]budgets.Spent
	accounts map[string]budgets.Account
}

func (h heldBudgets) Charge(_ context.Context, a budgets.Attempt, ids []string, change func(*budgets.Spent, []budgets.Account) bool) error {
	paid, accounts := h.paid[a], make([]budgets.Account, len(ids))
	for i, id := range ids {
		accounts[i] = h.accounts[id]
	}
	if change(&paid, accounts) {
		h.paid[a] = paid
		for i, id := range ids {
			h.accounts[id] = accounts[i]
		}
	}
	return nil
}

func (h heldBudgets) ChangeAccount(_ context.Context, _, id string, change func(*budgets.Account)) error {
	account := h.accounts[id]
	change(&account)
	h.accounts[id] = account
	return nil
}

// heldMemory is the memory.Store of one run, in which no write is ever repeated.
type heldMemory map[memory.Space]*heldSpace

type heldSpace struct {
	tally   memory.Tally
	entries map[string]memory.Entry
	expires map[string]time.Time
}

// space returns a space without the entries that have expired.
func (h heldMemory) space(id memory.Space, now time.Time) *heldSpace {
	if h[id] == nil {
		h[id] = &heldSpace{entries: map[string]memory.Entry{}, expires: map[string]time.Time{}}
	}
	s := h[id]
	maps.DeleteFunc(s.expires, func(key string, at time.Time) bool {
		if at.After(now) {
			return false
		}
		s.tally.Remove(s.entries[key].Size(), s.entries[key].Version)
		delete(s.entries, key)
		return true
	})
	return s
}

func (h heldMemory) WriteMemory(_ context.Context, w memory.Write, now time.Time) (memory.Written, error) {
	s := h.space(w.Space, now)
	written := w.Decide(s.entries[w.Key], &s.tally)
	if written.Refusal != nil {
		return written, nil
	}
	delete(s.entries, w.Key)
	delete(s.expires, w.Key)
	if w.Value != nil {
		s.entries[w.Key] = memory.Entry{Key: w.Key, Value: w.Value, Version: written.Entry.Version}
	}
	if !w.Expires.IsZero() {
		s.expires[w.Key] = w.Expires
	}
	return written, nil
}

func (h heldMemory) MemoryEntry(_ context.Context, space memory.Space, key string, now time.Time) (memory.Entry, error) {
	return h.space(space, now).entries[key], nil
}

func (h heldMemory) MemoryEntries(_ context.Context, space memory.Space, now time.Time) ([]memory.Entry, error) {
	return slices.Collect(maps.Values(h.space(space, now).entries)), nil
}

func (h heldMemory) SweepMemory(_ context.Context, now time.Time) error {
	for space := range h {
		h.space(space, now)
	}
	return nil
}

// RunConversation knows no other run, since no agent of a test calls the gateway.
func (heldMemory) RunConversation(context.Context, string, string) (string, error) { return "", nil }
