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

// Heartbeat reports that an instance is alive. Send one every 5 seconds. A
// *Problem of status 404 means that the instance must register again, and one
// of 409 that a process with a higher generation has taken its place.
func (c *Client) Heartbeat(ctx context.Context, agent, instance string, h Heartbeat) error {
	_, err := do[struct{}](ctx, c, request{
		method: http.MethodPut, path: []string{"agents", agent, "instances", instance, "heartbeat"}, body: h,
	})
	return err
}

// Drain stops new calls to an instance, or with false lets them come again. An
// empty instance means all of the agent's. It does not wait for calls in flight.
func (c *Client) Drain(ctx context.Context, agent, instance string, draining bool) error {
	path := []string{"agents", agent, "drain"}
	if instance != "" {
		path = []string{"agents", agent, "instances", instance, "drain"}
	}
	_, err := do[struct{}](ctx, c, request{method: http.MethodPut, path: path, body: map[string]bool{"draining": draining}})
	return err
}

// Call makes one routed call of "SKILL" or "SKILL@VERSION", and waits for its
// answer. A call that fails gives a *Problem with a Failure. The context's call
// token goes with it.
func (c *Client) Call(ctx context.Context, skill string, call Call) (Answer, error) {
	header := http.Header{}
	if token := CallToken(ctx); token != "" {
		header.Set("Reachflow-Call-Token", token)
	}
	return do[Answer](ctx, c, request{
		method: http.MethodPost, path: []string{"skills", skill, "calls"}, header: header, body: call, unhurried: true,
	})
}
