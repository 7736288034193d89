package schedules

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/runs"
)

// world is one flow, its record, and Temporal's Schedules with their crons.
type world struct {
	Store
	flow    runs.Flow
	record  Record
	held    map[string]string
	failure error
	started []runs.Trigger
}

func (w *world) Flow(context.Context, string, string, int) (runs.Flow, error) { return w.flow, nil }

func (w *world) SaveSchedules(_ context.Context, r Record, _ time.Time) error {
	w.record = r
	return nil
}

// Create takes effect even when it fails, as when an answer is lost.
func (w *world) Create(_ context.Context, f Firing, s plan.Schedule) error {
	w.held[f.Schedule] = s.Cron
	return w.failure
}

func (w *world) Delete(_ context.Context, id string) error {
	if w.failure == nil {
		delete(w.held, id)
	}
	return w.failure
}

func (w *world) Start(_ context.Context, t runs.Trigger) (runs.Run, error) {
	w.started = append(w.started, t)
	return runs.Run{}, nil
}

func (w *world) service() Service { return Service{w, w, w, slog.New(slog.DiscardHandler)} }

// activate aligns with a new version, and gives the crons that Temporal then has.
func (w *world) activate(crons ...string) []string {
	w.flow = runs.Flow{Version: w.flow.Version + 1, Current: true, Plan: &plan.Flow{}}
	for _, cron := range crons {
		w.flow.Plan.Schedules = append(w.flow.Plan.Schedules, plan.Schedule{Cron: cron})
	}
	w.record.Version = Unaligned
	w.service().attend(context.Background(), w.record)
	return slices.Sorted(maps.Values(w.held))
}

func TestAnOutageLeavesNoScheduleBehind(t *testing.T) {
	w := &world{held: map[string]string{}}
	require.Equal(t, []string{"@daily", "@hourly"}, w.activate("@daily", "@hourly"))
	w.failure = errors.New("down")
	w.activate("@weekly")
	require.Equal(t, Unaligned, w.record.Version)
	w.failure = nil
	require.Equal(t, []string{"@daily"}, w.activate("@daily"))
	require.Equal(t, 3, w.record.Version)
	require.Empty(t, w.activate())
	require.Nil(t, w.record.IDs)
}

func TestADroppedScheduleStartsNothing(t *testing.T) {
	w := &world{held: map[string]string{}}
	w.activate("@daily")
	fire := Firing{Schedule: w.record.IDs[0]}
	for _, cron := range []string{"@daily", "@hourly"} {
		w.activate(cron)
		_, err := w.service().startRun(t.Context(), fire, "noon", time.Time{})
		require.NoError(t, err)
		require.Len(t, w.started, 1)
	}
	require.Equal(t, 2, w.started[0].Version)
}

func TestOnlyAnUnnamedHourIsStray(t *testing.T) {
	firstPass := time.Date(2030, 10, 27, 0, 30, 0, 0, time.UTC) // 02:30 CEST
	for cron, want := range map[string]bool{"30 1 * * *": true, "30 1,2 * * *": false, "30 * * * *": false, "0 9 * * *": false} {
		schedule := plan.Schedule{Cron: cron, Timezone: "Europe/Berlin"}
		require.Equal(t, want, isStray(schedule, firstPass), cron)
		require.False(t, isStray(schedule, firstPass.Add(-time.Hour)), cron)
		require.False(t, isStray(schedule, firstPass.AddDate(0, 0, -1)), "a trigger by hand on another day")
	}
}
