package client

import (
	"context"
	"encoding/json"
	"net/http"
)

// SendEventOptions qualify SendEvent.
type SendEventOptions struct {
	// IdempotencyKey gives one event for any number of repeats.
	IdempotencyKey string
}

// SendEvent returns once the event is stored, for a wait step of the run to take
// now or later. A nil payload is null. A run that has ended gives a *Problem with the status 409.
func (c *Client) SendEvent(ctx context.Context, run, name string, payload json.RawMessage, o SendEventOptions) error {
	r := request{method: http.MethodPost, path: []string{"runs", run, "events", name}, body: payload}
	if o.IdempotencyKey != "" {
		r.header = http.Header{"Idempotency-Key": {o.IdempotencyKey}}
	}
	_, err := do[struct{}](ctx, c, r)
	return err
}
