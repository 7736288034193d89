package zones_test

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/zones"
)

type roll struct{ senior, down, present atomic.Bool }

func (r *roll) AttendZone(context.Context, string, string, time.Time, time.Time) (bool, error) {
	if r.down.Load() {
		return false, fault.Unavailable
	}
	r.present.Store(true)
	return r.senior.Load(), nil
}

func (r *roll) LeaveZone(ctx context.Context, _, _ string) error {
	r.present.Store(ctx.Err() != nil)
	return ctx.Err()
}

func (r *roll) ZoneAttended(context.Context, string, time.Time) (bool, error) {
	return r.present.Load(), nil
}

func TestTheDutyRunsOnlyWhileAWorkerIsSenior(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r roll
		var duties atomic.Int32
		ctx, stop := context.WithCancel(t.Context())
		go zones.Zones{Store: &r, Log: slog.New(slog.DiscardHandler)}.Attend(ctx, "plant", func(ctx context.Context) {
			duties.Add(1)
			<-ctx.Done()
			duties.Add(-1)
		})
		running := func(senior, down bool) int32 {
			r.senior.Store(senior)
			r.down.Store(down)
			time.Sleep(time.Minute)
			synctest.Wait()
			return duties.Load()
		}
		assert.EqualValues(t, 0, running(false, false))
		assert.EqualValues(t, 1, running(true, false))
		assert.EqualValues(t, 1, running(false, true), "an outage changes no role")
		assert.EqualValues(t, 0, running(false, false))
		assert.EqualValues(t, 1, running(true, false))
		stop()
		synctest.Wait()
		assert.Zero(t, duties.Load())
		assert.False(t, r.present.Load())
	})
}

func TestAZoneWithNoWorkerIsUnavailable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := zones.Zones{Store: &roll{}}.Send(t.Context(), "shop", "plant", []byte("{}"))
		assert.ErrorIs(t, err, fault.Unavailable)
		assert.ErrorContains(t, err, "worker --zone plant")
	})
}
