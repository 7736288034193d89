package dispatch

import (
	"cmp"
	"context"
	"strings"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/registry"
)

// Route settles a call's version, zone, promises and timeout.
func (d *Dispatcher) Route(ctx context.Context, namespace string, t protocol.Target) protocol.Routed {
	name, version, _ := strings.Cut(t.Skill, "@")
	if b := d.c.builtin(name); b != nil && (version == "" || version == b.Contract.Version) {
		route := routeOf(t, b.Contract)
		route.Builtin = true
		return protocol.Routed{Route: route}
	}
	skill, err := d.c.Registry.Resolve(ctx, namespace, name, version)
	if err != nil {
		return protocol.Routed{Error: plan.AsError(err, plan.NoAgent)}
	}
	route := routeOf(t, skill.Contract)
	if route.Zone, route.Tag, err = d.c.Registry.Place(namespace, want(route)); err != nil {
		return protocol.Routed{Error: plan.AsError(err, plan.NoAgent)}
	}
	return protocol.Routed{Route: route}
}

func routeOf(t protocol.Target, c plan.Contract) protocol.Route {
	route := protocol.Route{
		Skill: c.Skill, Version: c.Version, Selector: t.Selector, Crowded: c.Concurrency > 0,
		Timeout:   cmp.Or(t.Timeout, c.Timeout, plan.Duration(plan.DefaultCallTimeout)),
		ParseText: t.ParseText || !c.Output.IsZero(),
	}
	route.Idempotent, route.ReadOnly = c.Promises(t.Idempotent, t.ReadOnly)
	return route
}

func want(r protocol.Route) registry.Want {
	return registry.Want{Skill: r.Skill, Version: r.Version, Agent: r.Agent, Tags: r.Tags, Zone: r.Zone, Tag: r.Tag}
}

// lookAhead tells the interpreter where another attempt should go, which may be another zone.
func (a *attempt) lookAhead() {
	w := want(a.call.Route)
	w.Zone, w.Tag, w.Avoid = "", "", append([]string{a.outcome.InstanceKey()}, a.call.Avoid...)
	untried := w
	untried.Without = w.Avoid
	zone, tag, err := a.Registry.Place(a.call.Run.Namespace, untried)
	if a.outcome.Untried = err == nil && a.outcome.Instance != ""; err != nil {
		zone, tag, _ = a.Registry.Place(a.call.Run.Namespace, w) // with no instance left, the route stays as it is
	}
	a.outcome.Next = protocol.Place{Zone: zone, Tag: tag}
}
