// Package schedules keeps a Temporal Schedule for each schedule of a flow's
// current version, and starts a run when one fires.
package schedules

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/reachflow/reachflow/internal/chores"
	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/runs"
)

const (
	// A replica gives up on a flow well before another may claim it.
	alignTimeout = 20 * time.Second
	claimTime    = 2 * alignTimeout
	retryAfter   = 5 * time.Second
	// recheckAfter is how soon a Schedule that Temporal has lost is made again.
	recheckAfter = 10 * time.Minute
)

// Unaligned is the Version of a flow whose Schedules may be those of no one version.
const Unaligned = -1

// Record is what Temporal holds for one flow.
type Record struct {
	Namespace, Flow string
	// Version is the one that the Schedules are of, or 0 if none is current.
	Version int
	// IDs names every Schedule that may exist.
	IDs []string
	// Held is the time until which no other replica claims the flow.
	Held time.Time
	// Recheck is when a flow with IDs is due though it has not changed.
	Recheck time.Time
}

// Store keeps flows and their Records.
type Store interface {
	// Flow returns, for version 0, the current version or else the latest.
	Flow(ctx context.Context, namespace, name string, version int) (runs.Flow, error)
	// ClaimSchedules holds the flows whose current version is not their Record's,
	// or whose Recheck has come, and makes them Unaligned.
	ClaimSchedules(ctx context.Context, now, until time.Time, limit int) ([]Record, error)
	// SaveSchedules is a fault.Conflict if the flow is no longer held until claim.
	SaveSchedules(ctx context.Context, r Record, claim time.Time) error
}

// Engine keeps Schedules. Either call may be repeated.
type Engine interface {
	Create(ctx context.Context, f Firing, s plan.Schedule) error
	Delete(ctx context.Context, id string) error
}

// Runs starts runs.
type Runs interface {
	Start(ctx context.Context, t runs.Trigger) (runs.Run, error)
}

// Service is safe for concurrent use, and any number may share a store.
type Service struct {
	Store  Store
	Engine Engine
	Runs   Runs
	Log    *slog.Logger
}

// KeepAligned follows submits, activations and deletions, until ctx ends.
func (s Service) KeepAligned(ctx context.Context) {
	chores.Queue[Record]{Name: "schedules", AtOnce: 16, ClaimFor: claimTime, Claim: s.Store.ClaimSchedules, Do: s.attend, Log: s.Log}.Work(ctx)
}

func (s Service) attend(ctx context.Context, claimed Record) {
	bounded, cancel := context.WithTimeout(ctx, alignTimeout)
	defer cancel()
	r, err := s.align(bounded, claimed)
	r.Held, r.Recheck = time.Now(), time.Now().Add(recheckAfter)
	if err != nil && ctx.Err() == nil {
		s.Log.Warn("cannot bring a flow's schedules up to date; trying again", "namespace", r.Namespace, "flow", r.Flow, "error", err)
		r.Held = r.Held.Add(retryAfter)
	}
	if err := s.Store.SaveSchedules(context.WithoutCancel(ctx), r, claimed.Held); err != nil {
		s.Log.Warn("a flow's schedules will be compared again", "namespace", r.Namespace, "flow", r.Flow, "error", err)
	}
}

// align returns the Record as it should be stored, even beside an error.
func (s Service) align(ctx context.Context, r Record) (Record, error) {
	version, wanted, err := s.current(ctx, r.Namespace, r.Flow)
	if err != nil {
		return r, err
	}
	ids := slices.Sorted(maps.Keys(wanted))
	unwanted := slices.DeleteFunc(slices.Clone(r.IDs), func(id string) bool { return slices.Contains(ids, id) })
	if all := slices.Concat(ids, unwanted); len(all) > len(r.IDs) {
		// An id is stored before its Schedule is made, so that no crash leaves one that nobody knows of.
		r.IDs = all
		if err := s.Store.SaveSchedules(ctx, r, r.Held); err != nil {
			return r, err
		}
	}
	var failures []error
	for _, id := range ids {
		failures = append(failures, s.Engine.Create(ctx, Firing{Namespace: r.Namespace, Flow: r.Flow, Schedule: id}, wanted[id]))
	}
	for _, id := range unwanted {
		failures = append(failures, s.Engine.Delete(ctx, id))
	}
	if err := errors.Join(failures...); err != nil {
		return r, err
	}
	r.Version, r.IDs = version, ids
	return r, nil
}

// current gives a flow's current version and its schedules by id, or 0 and none.
// An id comes of what the schedule says, so one that a new version keeps is left untouched.
func (s Service) current(ctx context.Context, namespace, name string) (int, map[string]plan.Schedule, error) {
	flow, err := s.Store.Flow(ctx, namespace, name, 0)
	if err != nil && !errors.Is(err, fault.NotFound) {
		return 0, nil, err
	}
	if err != nil || !flow.Current {
		return 0, nil, nil
	}
	byID := map[string]plan.Schedule{}
	for _, schedule := range flow.Plan.Schedules {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %s", schedule.Cron, schedule.Timezone, schedule.Input))
		byID[fmt.Sprintf("reachflow:%s:%s:%x", namespace, name, sum[:8])] = schedule
	}
	return flow.Version, byID, nil
}
