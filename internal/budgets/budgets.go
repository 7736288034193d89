// Package budgets counts calls against the `limits` of the flows around them,
// in counters that all processes share, and ties an agent's own calls to them.
package budgets

import (
	"context"
	"fmt"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// Attempt names what pays. It pays once, however often it is repeated.
type Attempt struct {
	Namespace, Key string
	Number         int
}

// Spent is what one attempt, or all that share a budget, have used.
type Spent struct {
	Calls  int64   `json:"calls,omitempty"`
	Tokens int64   `json:"tokens,omitempty"`
	Cost   float64 `json:"cost,omitempty"`
}

// Account is the state of one budget. It is a stored document.
type Account struct {
	Spent
	// Grants counts the raises of each limit, by its name.
	Grants map[string]int `json:"grants,omitempty"`
}

// Store keeps accounts, and what each attempt has paid. Both begin as zero.
type Store interface {
	// Charge lets change alter an attempt's payment and the accounts with the given ids, with
	// rivals kept out. It saves them all if change returns true, and otherwise nothing.
	Charge(ctx context.Context, a Attempt, ids []string, change func(paid *Spent, accounts []Account) bool) error
	// ChangeAccount lets change alter one account, with rivals kept out.
	ChangeAccount(ctx context.Context, namespace, id string, change func(*Account)) error
}

// Budgets is safe for concurrent use, and any number may share a store.
// A call with no Budgets never reaches the store.
type Budgets struct{ store Store }

// New returns the budgets kept in store.
func New(store Store) *Budgets { return &Budgets{store} }

// Reserve counts an attempt as a call in each of its budgets or, if one has no
// room, in none. It then returns a limit that is spent, preferring one that nobody can raise.
func (b *Budgets) Reserve(ctx context.Context, call protocol.Call) (exceeded *protocol.Exceeded, err error) {
	err = b.charge(ctx, call, func(paid Spent, accounts []Account) Spent {
		if paid.Calls > 0 {
			return paid
		}
		for i, budget := range call.Budgets {
			limit := accounts[i].spentLimit(budget.Limits)
			if limit != "" && (exceeded == nil || exceeded.Budget.Limits.Ask && !budget.Limits.Ask) {
				exceeded = &protocol.Exceeded{Namespace: call.Run.Namespace, Budget: budget, Limit: limit, Grants: accounts[i].Grants[limit]}
			}
		}
		if exceeded == nil {
			paid.Calls = 1
		}
		return paid
	})
	return exceeded, err
}

// Settle records the tokens and cost that an attempt has used so far. A lower figure than before changes nothing.
func (b *Budgets) Settle(ctx context.Context, call protocol.Call, used protocol.Usage) error {
	if used.Tokens() == 0 && used.Cost == 0 {
		return nil
	}
	return b.charge(ctx, call, func(paid Spent, _ []Account) Spent {
		return Spent{Calls: paid.Calls, Tokens: max(paid.Tokens, used.Tokens()), Cost: max(paid.Cost, used.Cost)}
	})
}

// Release gives back the call of an attempt that no agent took.
func (b *Budgets) Release(ctx context.Context, call protocol.Call) error {
	return b.charge(ctx, call, func(paid Spent, _ []Account) Spent {
		paid.Calls = 0
		return paid
	})
}

// charge replaces what an attempt has paid with what it owes, and moves its accounts by the difference.
func (b *Budgets) charge(ctx context.Context, call protocol.Call, owes func(paid Spent, accounts []Account) Spent) error {
	if len(call.Budgets) == 0 {
		return nil
	}
	ids := make([]string, len(call.Budgets))
	for i, budget := range call.Budgets {
		ids[i] = budget.ID
	}
	return b.store.Charge(ctx, Attempt{call.Run.Namespace, call.Key, call.Attempt}, ids, func(paid *Spent, accounts []Account) bool {
		before := *paid
		*paid = owes(before, accounts)
		for i := range accounts {
			accounts[i].Calls += paid.Calls - before.Calls
			accounts[i].Tokens += paid.Tokens - before.Tokens
			accounts[i].Cost += paid.Cost - before.Cost
		}
		return *paid != before
	})
}

// Grant is protocol.GrantActivity.
func (b *Budgets) Grant(ctx context.Context, e protocol.Exceeded) error {
	return b.store.ChangeAccount(ctx, e.Namespace, e.Budget.ID, func(a *Account) {
		if a.Grants == nil {
			a.Grants = map[string]int{}
		}
		a.Grants[e.Limit] = max(a.Grants[e.Limit], e.Grants+1)
	})
}

// roundingError lets costs of 0.7 and 0.1 spend a limit of 0.8.
const roundingError = 1e-9

// spentLimit names the first limit that has no room, or is "".
func (a Account) spentLimit(limits plan.Limits) string {
	reached := func(name string, spent, limit float64) bool {
		return limit > 0 && spent >= limit*float64(1+a.Grants[name])
	}
	switch {
	case reached("calls", float64(a.Calls), float64(limits.Calls)):
		return "calls"
	case reached("tokens", float64(a.Tokens), float64(limits.Tokens)):
		return "tokens"
	case reached("cost", a.Cost*(1+roundingError), limits.Cost):
		return "cost"
	}
	return ""
}

// Refusal is the error of a call that a limit has kept from being sent. Its code is the limit's name.
func Refusal(e protocol.Exceeded) *plan.Error {
	amount := fmt.Sprint(e.Amount())
	if e.Grants > 0 {
		amount += fmt.Sprintf(", allowed %d times", e.Grants+1)
	}
	failure := plan.Errorf(plan.BudgetExceeded, "the call was not sent, since limits.%s (%s) is spent; raise it in the flow, or make fewer calls", e.Limit, amount)
	failure.Code = e.Limit
	return failure
}
