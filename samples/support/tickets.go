package support

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/hashicorp/golang-lru/v2/expirable"

	"github.com/reachflow/reachflow/a2a"
)

const ticketFields = `"reason": "string", "message": "string",
	"order_id": "string?", "intent": "string?", "category": "string?", "priority": "string?"`

const createContract = `{
	"input": {` + ticketFields + `},
	"output": {"id": "string", ` + ticketFields + `},
	"idempotent": true
}`

const getContract = `{
	"input": {"id": "string"},
	"output": {"id": "string", ` + ticketFields + `},
	"read_only": true
}`

const maxTickets = 1000

type ticket struct {
	ID       string `json:"id"`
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
func (d *ticketDesk) create(m a2a.Message, t ticket) (ticket, error) {
	if t.Reason == "" {
		return ticket{}, rejection("a ticket needs a reason")
	}
	sum := sha256.Sum256([]byte(cmp.Or(m.OperationID, m.ID)))
	t.ID = fmt.Sprintf("T-%X", sum[:5])
	d.tickets.Add(t.ID, t)
	return t, nil
}

func (d *ticketDesk) get(_ a2a.Message, wanted ticket) (ticket, error) {
	t, ok := d.tickets.Get(wanted.ID)
	if !ok {
		return ticket{}, rejection("there is no ticket %q", wanted.ID)
	}
	return t, nil
}
