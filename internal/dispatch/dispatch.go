// Package dispatch makes one routed call: it picks an instance, records the
// send, talks to the agent and keeps its answer. Every call goes through it,
// whether it is a run's step or made by itself.
package dispatch

import (
	"cmp"
	"context"
	"log/slog"
	"strings"

	"github.com/reachflow/reachflow/a2a"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/values"
	"github.com/reachflow/reachflow/registry"
)

// Store is the storage that a dispatcher needs.
type Store interface {
	SendStore
	// NoteAttempt shows an attempt that is in flight on its step.
	NoteAttempt(ctx context.Context, run protocol.RunRef, path string, a protocol.Attempt) error
}

// Config holds what a dispatcher works with.
type Config struct {
	Registry *registry.Registry
	Agents   *a2a.Client
	Values   *values.Values
	Store    Store
	Log      *slog.Logger
}

// Dispatcher makes routed calls.
type Dispatcher struct {
	registry *registry.Registry
	agents   *a2a.Client
	values   *values.Values
	store    Store
	log      *slog.Logger
}

// New returns a dispatcher.
func New(c Config) *Dispatcher {
	return &Dispatcher{registry: c.Registry, agents: c.Agents, values: c.Values, store: c.Store, log: c.Log}
}

// Route settles a call's version, zone, promises and timeout.
func (d *Dispatcher) Route(ctx context.Context, namespace string, t protocol.Target) protocol.Routed {
	name, version, _ := strings.Cut(t.Skill, "@")
	skill, err := d.registry.Resolve(ctx, namespace, name, version)
	if err != nil {
		return protocol.Routed{Error: plan.AsError(err, plan.NoAgent)}
	}
	route := protocol.Route{
		Skill:   skill.Contract.Skill,
		Version: skill.Contract.Version,
		Zone:    cmp.Or(skill.Zone, protocol.DefaultZone),
		Timeout: cmp.Or(t.Timeout, skill.Contract.Timeout, plan.Duration(plan.DefaultCallTimeout)),
	}
	route.Idempotent, route.ReadOnly = skill.Contract.Promises(t.Idempotent, t.ReadOnly)
	return protocol.Routed{Route: route}
}
