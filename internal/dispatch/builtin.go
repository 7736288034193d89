package dispatch

import (
	"context"
	"encoding/json"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// Builtin is a skill that Reachflow serves itself.
type Builtin struct {
	Contract plan.Contract
	// Call gets input that fits the contract, with its defaults. It fails with a
	// *plan.Error, or with a fault.Passing error if it must be repeated.
	Call func(ctx context.Context, call protocol.Call, with json.RawMessage) (any, error)
}
