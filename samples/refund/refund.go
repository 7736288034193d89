// Package refund is a sample: the agents of a saga, each of which can do its
// part of a refund and undo it.
package refund

import (
	"context"
	"errors"

	"github.com/reachflow/reachflow/agent"
)

// Agents returns new agents, with empty ledgers, for refund.flow.yaml to call.
func Agents() []agent.Agent {
	returns := newLedger(func(order) error { return nil })
	points := newLedger(func(o order) error {
		if o.pointsSpent {
			return errors.New("the order's points have been spent")
		}
		return nil
	})
	payments := newLedger(func(o order) error {
		if o.cardClosed {
			return errors.New("the card that paid for the order is closed")
		}
		return nil
	})
	return []agent.Agent{
		{Name: "order-desk", Description: "Knows orders and their returns.", Skills: []agent.Skill{
			agent.Func(agent.Contract{ID: "find_order", Description: "Tells what an order cost.", ReadOnly: true}, findOrder),
			agent.Func(idempotent("book_return", "Marks an order as returned."), returns.enter),
			agent.Func(idempotent("cancel_return", "Undoes book_return."), returns.strike),
		}},
		{Name: "loyalty", Description: "Keeps customers' points.", Skills: []agent.Skill{
			agent.Func(idempotent("revoke_points", "Takes back the points that an order earned."), points.enter),
			agent.Func(idempotent("restore_points", "Undoes revoke_points."), points.strike),
		}},
		{Name: "payments", Description: "Moves money.", Skills: []agent.Skill{
			agent.Func(idempotent("pay_refund", "Pays an order's price back to its card."), payments.enter),
			agent.Func(idempotent("recall_refund", "Undoes pay_refund."), payments.strike),
		}},
	}
}

func idempotent(id, description string) agent.Contract {
	return agent.Contract{ID: id, Description: description, Idempotent: true}
}

type order struct {
	Cents                   int `json:"cents"`
	pointsSpent, cardClosed bool
}

var orders = map[string]order{
	"A-1": {Cents: 1800},
	"A-2": {Cents: 24000},
	"A-3": {Cents: 4000, cardClosed: true},
	"A-4": {Cents: 3000, pointsSpent: true},
}

type orderID struct {
	OrderID string `json:"order_id"`
}

func findOrder(_ context.Context, wanted orderID) (order, error) {
	o, known := orders[wanted.OrderID]
	if !known {
		return o, agent.Reject("there is no order %.100q; try A-1 to A-4", wanted.OrderID)
	}
	return o, nil
}
