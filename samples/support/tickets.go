package support

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/hashicorp/golang-lru/v2/expirable"

	"github.com/reachflow/reachflow/agent"
)

const maxTickets = 1000

type ticketID struct {
	ID string `json:"id"`
}

type ticket struct {
	ticketID
	complaint
}

type complaint struct {
	Reason   string `json:"reason"`
	Message  string `json:"message"`
	OrderID  string `json:"order_id,omitempty"`
	Intent   string `json:"intent,omitempty"`
	Category string `json:"category,omitempty"`
	Priority string `json:"priority,omitempty"`
}

// ticketDesk keeps the latest tickets in memory.
type ticketDesk struct {
	tickets *expirable.LRU[string, ticket]
}

func newTicketDesk() *ticketDesk {
	return &ticketDesk{tickets: expirable.NewLRU[string, ticket](maxTickets, nil, 0)}
}

// create is idempotent because the id comes from the operation, which is the
// same on every attempt: a repeat writes over the same ticket.
func (d *ticketDesk) create(ctx context.Context, c complaint) (ticket, error) {
	if c.Reason == "" {
		return ticket{}, agent.Reject("a ticket needs a reason")
	}
	m := agent.Message(ctx)
	sum := sha256.Sum256([]byte(cmp.Or(m.OperationID, m.ID)))
	t := ticket{ticketID{fmt.Sprintf("T-%X", sum[:5])}, c}
	d.tickets.Add(t.ID, t)
	return t, nil
}

func (d *ticketDesk) get(_ context.Context, wanted ticketID) (ticket, error) {
	t, ok := d.tickets.Get(wanted.ID)
	if !ok {
		return ticket{}, agent.Reject("there is no ticket %q", wanted.ID)
	}
	return t, nil
}
