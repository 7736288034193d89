package flowtest

import (
	"slices"
	"sort"
	"time"

	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"
)

// alarms stands in for a run's timers, and keeps only the next with the test
// environment, which hangs when a thousand fire or are canceled at once.
type alarms struct {
	env   *testsuite.TestWorkflowEnvironment
	turns *turns
	// set is in the order of time, and then of setting.
	set    []alarm
	arming bool
	armed  map[time.Time]bool
}

type alarm struct {
	at time.Time
	*turn
}

// after gives a future that is ready in its turn, once the delay has passed. No cancel ends it.
func (a *alarms) after(ctx workflow.Context, delay time.Duration) workflow.Future {
	future, come := workflow.NewFuture(ctx)
	t := &turn{idOf(ctx), come}
	if delay <= 0 {
		a.turns.take(t)
		return future
	}
	at := a.env.Now().Add(delay)
	a.set = slices.Insert(a.set, sort.Search(len(a.set), func(i int) bool { return a.set[i].at.After(at) }), alarm{at, t})
	if !a.arming {
		a.arming = true
		a.env.RegisterDelayedCallback(a.ring, 0)
	}
	return future
}

// ring gives a turn to each alarm that is due, and arms the next.
func (a *alarms) ring() {
	now := a.env.Now()
	for a.arming = false; len(a.set) > 0 && !a.set[0].at.After(now); a.set = a.set[1:] {
		a.turns.take(a.set[0].turn)
	}
	if len(a.set) > 0 && !a.armed[a.set[0].at] {
		a.armed[a.set[0].at] = true
		a.env.RegisterDelayedCallback(a.ring, a.set[0].at.Sub(now))
	}
}

// timer is after for a wait that a cancel ends. Once the delay has passed, it gives what result does.
func (a *alarms) timer(ctx workflow.Context, delay time.Duration, result func() any) workflow.Future {
	future, settle := workflow.NewFuture(ctx)
	over := a.after(ctx, delay)
	workflow.Go(ctx, func(ctx workflow.Context) {
		if err := workflow.Await(ctx, over.IsReady); err != nil || ctx.Err() != nil {
			settle.SetError(ctx.Err())
		} else {
			settle.SetValue(result())
		}
	})
	return future
}
