package plan

import (
	"encoding/json"
	"errors"
	"fmt"
)

// ErrOverBudget matches the error of an evaluation that ran out of operations
// or memory. What fails so in Eval may succeed in EvalLarge.
var ErrOverBudget = errors.New("the expression is over its budget")

const overBudgetCode = "over_budget"

// Is makes an error match ErrOverBudget, even after it has been stored and read back.
func (e *Error) Is(target error) bool {
	return target == ErrOverBudget && e.Code == overBudgetCode && (e.Type == Expression || e.Type == TooLarge)
}

// limits bound one evaluation of a whole template. They and the prices below
// decide which evaluations fail, so a change to either alters replay.
type limits struct {
	operations int
	// memory counts every byte made, whether or not it is still in use.
	memory int
	// result bounds the rough size of the result as JSON.
	result int
}

var (
	workflowLimits = limits{operations: 300_000, memory: 16 << 20, result: 4 << 20}
	largeLimits    = limits{operations: 60_000_000, memory: 512 << 20, result: 64 << 20}
)

// Prices. An operation is about as much work as reading one field.
const (
	bytesPerOperation = 32
	itemBytes         = 24
	fieldBytes        = 64
)

type budget struct{ limit, used limits }

type overBudget struct {
	errorType ErrorType
	reason    string
}

func (o *overBudget) Error() string { return o.reason }

// spend pays for work and memory, before they are used wherever they can be large.
func (b *budget) spend(operations, memory int) error {
	if operations > b.limit.operations-b.used.operations {
		return &overBudget{Expression, fmt.Sprintf("it takes more than the limit of %d operations; work on less data, or give the work to an agent", b.limit.operations)}
	}
	if memory > b.limit.memory-b.used.memory {
		return &overBudget{Expression, fmt.Sprintf("it needs more than the limit of %d MiB of memory; work on less data, or give the work to an agent", b.limit.memory>>20)}
	}
	b.used.operations += operations
	b.used.memory += memory
	return nil
}

func (b *budget) spendReading(bytes int) error { return b.spend(bytes/bytesPerOperation, 0) }

func (b *budget) spendText(bytes int) error { return b.spend(bytes/bytesPerOperation, bytes) }

func (b *budget) spendItems(n int) error { return b.spend(n/4, times(n, itemBytes)) }

func (b *budget) spendResult(bytes int) error {
	if b.used.result += bytes; b.used.result > b.limit.result {
		return &overBudget{TooLarge, fmt.Sprintf("its value is larger than the limit of %d MiB", b.limit.result>>20)}
	}
	return nil
}

// spendWalking pays for a visit to every part of v. Parts can be shared, so a
// value that was cheap to make can still be vast to walk.
func (b *budget) spendWalking(v any, depth int) error {
	if depth > MaxDepth {
		return errTooDeep
	}
	switch v := v.(type) {
	case string:
		return b.spend(1+len(v)/bytesPerOperation, 0)
	case json.Number:
		return b.spend(len(v), 0)
	case []any:
		for _, item := range v {
			if err := b.spendWalking(item, depth+1); err != nil {
				return err
			}
		}
	case map[string]any:
		keys, err := b.keys(v)
		if err != nil {
			return err
		}
		for _, key := range keys {
			if err := b.spendWalking(v[key], depth+1); err != nil {
				return err
			}
		}
	}
	return b.spend(1, 0)
}

// keys gives an object's keys in the one order that expressions see. Even a
// walk that ignores order keeps to it, so that it fails at the same place each time.
func (b *budget) keys(object map[string]any) ([]string, error) {
	bytes := 0
	for key := range object {
		bytes += len(key)
	}
	if err := b.spend(1+2*len(object)+bytes/bytesPerOperation, 0); err != nil {
		return nil, err
	}
	return sortedKeys(object), nil
}

// times multiplies two sizes, and stops at a size that no budget allows.
func times(a, b int) int { return int(min(float64(a)*float64(b), 1<<30)) }
