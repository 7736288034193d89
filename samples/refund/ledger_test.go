package refund

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnOrderIsRefundedOnceUnlessThatRefundIsUndone(t *testing.T) {
	l := newLedger(func(order) error { return nil })
	try := func(do func(context.Context, entry) (entry, error), refund string) error {
		_, err := do(t.Context(), entry{orderID{"A-1"}, refund})
		return err
	}
	assert.NoError(t, try(l.enter, "first"))
	assert.NoError(t, try(l.enter, "first"), "a retry")
	assert.NoError(t, try(l.strike, "second"))
	assert.ErrorContains(t, try(l.enter, "second"), "already has a refund")
	assert.NoError(t, try(l.strike, "first"))
	assert.NoError(t, try(l.enter, "second"))
}
