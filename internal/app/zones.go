package app

import (
	"context"

	"go.temporal.io/sdk/worker"

	"github.com/reachflow/reachflow/internal/enroll"
	"github.com/reachflow/reachflow/internal/probes"
	"github.com/reachflow/reachflow/internal/zones"
)

func (a *App) zones() zones.Zones {
	return zones.Zones{Store: a.store, Temporal: a.temporal, Values: a.values, Log: a.config.Log}
}

// enrollHere asks agents from this process, whatever their zone.
func (a *App) enrollHere() enroll.Service {
	return enroll.Service{Agents: a.agents, Registry: a.registry, Credentials: a.peers}
}

func (a *App) takeErrands(runs worker.WorkflowRegistry, calls worker.ActivityRegistry) {
	a.zones().Register(runs, calls, a.enrollHere().Answer)
}

// attendZone returns when ctx ends. Until then it probes the zone's agents, unless another worker does.
func (a *App) attendZone(ctx context.Context) {
	prober := probes.Prober{Zone: a.config.Zone, Enroll: a.enrollHere(), Log: a.config.Log}
	a.zones().Attend(ctx, a.config.Zone, prober.Run)
}
