package refund

import (
	"context"
	"sync"

	"github.com/reachflow/reachflow/agent"
)

type entry struct {
	orderID
	RefundID string `json:"refund_id" jsonschema:"The same in every call of one refund."`
}

// ledger holds at most one refund for each order, in memory.
type ledger struct {
	refuse func(order) error

	mu      sync.Mutex
	refunds map[string]string
}

func newLedger(refuse func(order) error) *ledger {
	return &ledger{refuse: refuse, refunds: map[string]string{}}
}

// enter is idempotent because a repeat bears the same refund id.
func (l *ledger) enter(ctx context.Context, e entry) (entry, error) {
	o, err := findOrder(ctx, e.orderID)
	if err != nil {
		return e, err
	}
	if err := l.refuse(o); err != nil {
		return e, agent.Reject("%v", err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if earlier, found := l.refunds[e.OrderID]; found && earlier != e.RefundID {
		return e, agent.Reject("order %s already has a refund", e.OrderID)
	}
	l.refunds[e.OrderID] = e.RefundID
	return e, nil
}

// strike leaves another refund's entry alone, and succeeds if there is none: a
// step whose outcome is unknown is compensated too, though it may have done nothing.
func (l *ledger) strike(_ context.Context, e entry) (entry, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.refunds[e.OrderID] == e.RefundID {
		delete(l.refunds, e.OrderID)
	}
	return e, nil
}
