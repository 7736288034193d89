package client

import (
	"context"
	"iter"
	"net/http"
)

// RegisterAgent adds an instance of an agent, or updates it.
func (c *Client) RegisterAgent(ctx context.Context, r Registration) (Agent, error) {
	return do[Agent](ctx, c, request{method: http.MethodPost, path: []string{"agents"}, body: r})
}

// Agents lists the registered agents by name.
func (c *Client) Agents(ctx context.Context) iter.Seq2[Agent, error] {
	return list[Agent](ctx, c, nil, "agents")
}

// Agent returns one agent with its instances.
func (c *Client) Agent(ctx context.Context, name string) (Agent, error) {
	return do[Agent](ctx, c, request{method: http.MethodGet, path: []string{"agents", name}})
}

// RemoveAgent removes an agent with all its instances.
func (c *Client) RemoveAgent(ctx context.Context, name string) error {
	_, err := do[struct{}](ctx, c, request{method: http.MethodDelete, path: []string{"agents", name}})
	return err
}

// Call makes one routed call of "SKILL" or "SKILL@VERSION", and waits for its
// answer. A call that fails gives a *Problem with a Failure.
func (c *Client) Call(ctx context.Context, skill string, call Call) (Answer, error) {
	return do[Answer](ctx, c, request{
		method: http.MethodPost, path: []string{"skills", skill, "calls"}, body: call, unhurried: true,
	})
}
