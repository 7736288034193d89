package plan

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"time"
)

// compare orders two numbers, texts, times or durations.
func (e *evaluation) compare(a, b any) (int, error) {
	switch x := a.(type) {
	case int:
		if y, ok := b.(int); ok {
			return cmp.Compare(x, y), nil
		}
	case string:
		if y, ok := b.(string); ok {
			return cmp.Compare(x, y), e.spendReading(min(len(x), len(y)))
		}
	case time.Time:
		if y, ok := b.(time.Time); ok {
			return x.Compare(y), nil
		}
	case time.Duration:
		if y, ok := b.(time.Duration); ok {
			return cmp.Compare(x, y), nil
		}
	}
	if !isNumber(a) || !isNumber(b) {
		return 0, errMismatch
	}
	if err := e.spendDigits(a, b); err != nil {
		return 0, err
	}
	if x, y := toFloat(a), toFloat(b); x != y || -1<<53 < x && x < 1<<53 {
		return cmp.Compare(x, y), nil
	}
	return exactly(a).Cmp(exactly(b)), e.spend(4, 0)
}

// exactly holds a number without the rounding that makes large neighbours equal.
func exactly(number any) *big.Float {
	if integer := toBig(number); integer != nil {
		return new(big.Float).SetInt(integer)
	}
	return big.NewFloat(toFloat(number))
}

// equal compares by value at every depth, so that [1] equals [1.0].
func (e *evaluation) equal(a, b any, depth int) (bool, error) {
	if depth > MaxDepth {
		return false, errTooDeep
	}
	if err := e.spend(1, 0); err != nil {
		return false, err
	}
	b = adopt(b)
	switch x := adopt(a).(type) {
	case nil, bool:
		return x == b, nil
	case *time.Location:
		y, ok := b.(*time.Location)
		return ok && x.String() == y.String(), nil
	case []any:
		y, ok := b.([]any)
		if !ok || len(x) != len(y) {
			return false, nil
		}
		for i := range x {
			if same, err := e.equal(x[i], y[i], depth+1); !same || err != nil {
				return false, err
			}
		}
		return true, nil
	case map[string]any:
		y, ok := b.(map[string]any)
		if !ok || len(x) != len(y) {
			return false, nil
		}
		keys, err := e.keys(x)
		for _, key := range keys {
			other, found := y[key]
			if same, err := e.equal(x[key], other, depth+1); !found || !same || err != nil {
				return false, err
			}
		}
		return err == nil, err
	default:
		order, err := e.compare(x, b)
		if errors.Is(err, errMismatch) {
			return false, nil
		}
		return order == 0, err
	}
}

// order is compare for items of one list, with a message of its own.
func (e *evaluation) order(a, b any) (int, error) {
	if err := e.spend(1, 0); err != nil {
		return 0, err
	}
	order, err := e.compare(a, b)
	if errors.Is(err, errMismatch) {
		return 0, fmt.Errorf("%s and %s cannot be put in order", describe(a), describe(b))
	}
	return order, err
}

// sorted orders items by their keys. Equal ones keep their places. The one
// option is "asc" or "desc".
func (e *evaluation) sorted(items, keys, options []any) ([]any, error) {
	direction := 1
	if len(options) > 0 && options[0] != "asc" {
		if options[0] != "desc" {
			return nil, fmt.Errorf(`the order is %s, but must be "asc" or "desc"`, describe(options[0]))
		}
		direction = -1
	}
	// The whole sort is paid for first, so that the price does not depend on Go's algorithm.
	before := e.used.operations
	for _, key := range keys {
		if _, err := e.order(keys[0], key); err != nil {
			return nil, err
		}
		if err := e.spendWalking(key, 0); err != nil {
			return nil, err
		}
	}
	if err := e.spend(times(e.used.operations-before, bits.Len(uint(len(keys))))/3, 2*len(items)*itemBytes); err != nil {
		return nil, err
	}
	places := make([]int, len(items))
	for i := range places {
		places[i] = i
	}
	paid := evaluation{budget: budget{limit: limits{operations: math.MaxInt, memory: math.MaxInt}}}
	slices.SortFunc(places, func(i, j int) int {
		order, _ := paid.compare(keys[i], keys[j]) // all were comparable with the first
		return cmp.Or(direction*order, i-j)
	})
	ordered := make([]any, len(items))
	for i, place := range places {
		ordered[i] = items[place]
	}
	return ordered, nil
}
