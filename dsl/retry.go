package dsl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/yamltree"
)

const maxAttempts = 1000

var retryKeys = vocabulary{of: "retry", known: []string{"attempts", "backoff", "max_backoff", "errors"}}

// parseRetry lays what n says over r.
func (c *compiler) parseRetry(n *yamltree.Node, r plan.Retry) plan.Retry {
	if n == nil {
		return r
	}
	if n.Kind != yamltree.Mapping {
		r.Attempts = c.attempts(n, "retry")
		return r
	}
	f, _ := c.fields(n, retryKeys)
	r.Attempts = cmp.Or(r.Attempts, plan.DefaultCallAttempts)
	if attempts := f.value("attempts"); attempts != nil {
		r.Attempts = c.attempts(attempts, "attempts")
	}
	backoff, most := c.period(f, "backoff"), c.period(f, "max_backoff")
	if most != 0 && most < backoff {
		c.errorf(f.value("max_backoff").Position, "max_backoff (%s) is shorter than backoff (%s)", most, backoff)
	}
	r.Backoff, r.MaxBackoff = cmp.Or(backoff, r.Backoff), cmp.Or(most, r.MaxBackoff)
	if errors := f.value("errors"); errors != nil {
		r.Errors = c.retriedErrors(errors)
	}
	return r
}

func (c *compiler) attempts(n *yamltree.Node, key string) int {
	count, _ := n.Value().(int)
	if count < 1 || count > maxAttempts {
		c.mismatch(n, key, fmt.Sprintf("the number of attempts in all, from 1 to %d", maxAttempts))
		return 1
	}
	return count
}

func (c *compiler) retriedErrors(list *yamltree.Node) (types []plan.ErrorType) {
	for _, n := range c.words(list, "errors") {
		switch t := plan.ErrorType(strings.ToLower(n.Text)); {
		case t == plan.Canceled:
			c.errorf(n.Position, "a canceled step is never retried; remove %q", n.Text)
		case !slices.Contains(plan.ErrorTypes(), t):
			c.errorf(n.Position, "unknown error type %q%s", brief(n.Text), choices(n.Text, errorTypes()))
		case !slices.Contains(types, t):
			types = append(types, t)
		}
	}
	return types
}

// checkRetries refuses to repeat a block that holds a call which may not be
// safe to repeat. A step's own fallback runs after its retries, so it is not held;
// nor is its on_question, which runs once for each question that is asked.
func (c *compiler) checkRetries() {
	reported := map[*step]bool{}
	for _, call := range c.steps {
		for b := call.block; call.Call != nil && b.owner != nil; b = b.owner.block {
			if b.role == onFailure || b.role == forEachQuestion || b.owner.Retry.Attempts <= 1 || reported[b.owner] {
				continue
			}
			if advice := c.whyNotIdempotent(call); advice != "" {
				reported[b.owner] = true
				named := call.fields.value("call")
				c.errorf(b.owner.fields["retry"].Key.Position, "retry would repeat the call to %q on line %d, %s", brief(named.Text), named.Line, advice)
			}
		}
	}
}

// whyNotIdempotent gives "" for a call that is safe to repeat, whichever contract it meets.
func (c *compiler) whyNotIdempotent(s *step) string {
	const unknown = `which is not known to be idempotent; move retry onto the call, or add "idempotent: true" to the call if it is safe to repeat`
	contracts := c.contractsOf(s)
	for _, contract := range contracts {
		if idempotent, _ := contract.Promises(s.Call.Idempotent, s.Call.ReadOnly); idempotent {
			continue
		}
		if contract.Idempotent == nil {
			return unknown
		}
		return fmt.Sprintf("and the contract of %s@%s says that it is not idempotent; move retry onto the call", contract.Skill, contract.Version)
	}
	_, isNamed := s.skill()
	if s.Call.Idempotent || s.Call.ReadOnly || isNamed && len(contracts) > 0 {
		return ""
	}
	return unknown
}
