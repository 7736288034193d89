package gateway

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/reachflow/reachflow/a2a/serve"
	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/runs"
)

const (
	deliveryPeriod = 250 * time.Millisecond
	// maxDeliveries bounds a replica's notifications in flight.
	maxDeliveries = 64
	// claimTime is how long a notification waits for a replica that died with it.
	claimTime = 3 * deliveryTimeout
	// unconfirmed starts the Told of a notification that may or may not have arrived.
	unconfirmed = "unconfirmed "
)

// redelivery spreads the tries of one notification over about five hours.
var redelivery = plan.Retry{Attempts: 40, MaxBackoff: plan.Duration(10 * time.Minute)}

// KeepDelivering sends the push notifications that are due, until ctx ends.
// Each tells of its task as it then is, and arrives at least once.
func (g *Gateway) KeepDelivering(ctx context.Context) {
	client := g.callbacks.client()
	defer client.CloseIdleConnections()
	var sending sync.WaitGroup
	defer sending.Wait()
	ticker := time.NewTicker(deliveryPeriod)
	defer ticker.Stop()
	slots, failing := make(chan struct{}, maxDeliveries), false
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		now := time.Now()
		claimed, err := g.c.Store.ClaimSubscriptions(ctx, now, now.Add(claimTime), cap(slots)-len(slots))
		if err != nil && !failing && ctx.Err() == nil {
			g.c.Log.Warn("cannot look for push notifications to send; trying again", "error", err)
		}
		failing = err != nil
		for _, s := range claimed {
			slots <- struct{}{}
			sending.Go(func() {
				defer func() { <-slots }()
				if err := g.c.Store.ReleaseSubscription(context.WithoutCancel(ctx), g.deliver(ctx, client, s), s.Due); err != nil {
					g.c.Log.Warn("a push notification may be sent again", "run", s.RunID, "error", err)
				}
			})
		}
	}
}

// deliver tries one subscription, and returns it as it should be stored.
func (g *Gateway) deliver(ctx context.Context, client *http.Client, s Subscription) Subscription {
	t, seen, err := g.subscribed(ctx, s)
	if err == nil && standing(t) != s.Told {
		// Each state has all its tries, however many the one before it used.
		if trying := unconfirmed + standing(t); s.Told != trying {
			s.Told, s.Failures = trying, 0
		}
		var push serve.Push
		if push, err = g.open(s); err == nil {
			err = serve.Deliver(ctx, client, push, t)
		}
	}
	s.Due = time.Now()
	if err != nil {
		// A task that could not be read has had no try, and a stopping server leaves its own to another.
		if s.Failures++; s.Failures < redelivery.Attempts && !errors.Is(err, fault.Invalid) || t.ID == "" || ctx.Err() != nil {
			s.Due = s.Due.Add(redelivery.Delay(s.Failures))
			return s
		}
		g.c.Log.Warn("giving up on a push notification", "run", s.RunID, "tries", s.Failures, "error", err)
	}
	s.Told, s.Seen, s.Failures, s.Finished = standing(t), seen, 0, t.State.Ended()
	return s
}

// subscribed reads a subscription's task, and an event that it is at least as new as.
func (g *Gateway) subscribed(ctx context.Context, s Subscription) (serve.Task, int64, error) {
	last, err := g.c.Store.LastEvent(ctx, s.Namespace, s.RunID)
	if err != nil {
		return serve.Task{}, 0, err
	}
	run, err := g.c.Runs.Run(ctx, s.Namespace, s.RunID)
	if err != nil {
		return serve.Task{}, 0, err
	}
	a := &agent{Gateway: g, Origin: protocol.Origin{Namespace: s.Namespace}, flow: run.Flow, skill: runs.CalledSkill(run.Flow)}
	t, err := a.task(ctx, s.RunID, detail{answer: true})
	return t, last.ID, err
}
