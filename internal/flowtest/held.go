package flowtest

import (
	"context"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// heldValues keeps one run's large values by their hashes.
type heldValues map[string][]byte

func (h heldValues) PutValue(_ context.Context, _, hash string, data []byte) error {
	h[hash] = data
	return nil
}

func (h heldValues) GetValue(_ context.Context, _, hash string) ([]byte, error) { return h[hash], nil }

func (w *world) keep(v any) (kept protocol.Value) {
	data, err := plan.Encode(v)
	if err == nil {
		kept, err = w.values.Keep(w.ctx, namespace, data)
	}
	if err != nil {
		w.stopf("a value of the test cannot be given to the run: %v", err)
	}
	return kept
}

func (w *world) decode(value protocol.Value) any {
	v, err := w.values.Decode(w.ctx, namespace, value)
	if err != nil {
		w.stopf("a value of the run cannot be read: %v", err)
	}
	return v
}

// plain gives v as expressions see it.
func plain(v any) any {
	data, _ := plan.Encode(v) // it is only given what has been JSON
	decoded, _ := plan.Decode(data)
	return decoded
}

// show writes a value for a message.
func show(v any) string {
	if v == nil {
		return "nil"
	}
	data, _ := plan.Encode(v) // as in plain
	return plan.Shorten(string(data), maxShownBytes)
}
