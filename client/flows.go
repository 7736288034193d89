package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"strconv"
)

// SubmitOptions qualify SubmitFlow.
type SubmitOptions struct {
	// File is the name that diagnostics carry.
	File string
	// NoActivate leaves the flow's current version as it is.
	NoActivate bool
}

// SubmitFlow stores a flow's YAML as a new version, or finds the version that
// has the same text. A wrong flow gives a *Problem with Diagnostics.
func (c *Client) SubmitFlow(ctx context.Context, source []byte, o SubmitOptions) (Flow, error) {
	query := given(map[string]string{"file": o.File})
	if o.NoActivate {
		query.Set("activate", "false")
	}
	return do[Flow](ctx, c, request{method: http.MethodPost, path: []string{"flows"}, query: query, body: source})
}

// CheckOptions qualify CheckFlow.
type CheckOptions struct {
	// File is the name that diagnostics carry.
	File string
	// Strict makes a skill that nobody has registered an error.
	Strict bool
}

// CheckFlow checks a flow's YAML against the registry, and stores nothing.
func (c *Client) CheckFlow(ctx context.Context, source []byte, o CheckOptions) ([]Diagnostic, error) {
	query := given(map[string]string{"file": o.File})
	if o.Strict {
		query.Set("strict", "true")
	}
	answer, err := do[struct {
		Diagnostics []Diagnostic `json:"diagnostics"`
	}](ctx, c, request{method: http.MethodPost, path: []string{"flows", "check"}, query: query, body: source})
	return answer.Diagnostics, err
}

// Flows lists the flows by name.
func (c *Client) Flows(ctx context.Context) iter.Seq2[Flow, error] {
	return list[Flow](ctx, c, nil, "flows")
}

// Flow returns one version of a flow. Version 0 is the current one or, if none is current, the latest.
func (c *Client) Flow(ctx context.Context, name string, version int) (Flow, error) {
	return do[Flow](ctx, c, request{method: http.MethodGet, path: []string{"flows", name}, query: ofVersion(version)})
}

// Graph is a drawing of a flow.
type Graph struct {
	Mermaid string `json:"mermaid" doc:"The source of a Mermaid flowchart."`
}

// FlowGraph draws the version that Flow returns.
func (c *Client) FlowGraph(ctx context.Context, name string, version int) (Graph, error) {
	return do[Graph](ctx, c, request{method: http.MethodGet, path: []string{"flows", name, "graph"}, query: ofVersion(version)})
}

func ofVersion(version int) url.Values {
	if version == 0 {
		return nil
	}
	return url.Values{"version": {strconv.Itoa(version)}}
}

// FlowVersions lists a flow's versions, the newest first.
func (c *Client) FlowVersions(ctx context.Context, name string) iter.Seq2[Flow, error] {
	return list[Flow](ctx, c, nil, "flows", name, "versions")
}

// ActivateFlow makes a version the current one, and returns it.
func (c *Client) ActivateFlow(ctx context.Context, name string, version int) (Flow, error) {
	return do[Flow](ctx, c, request{
		method: http.MethodPut, path: []string{"flows", name, "current"}, body: map[string]int{"version": version},
	})
}

// DeleteFlow deletes a flow with all its versions. Its runs go on.
func (c *Client) DeleteFlow(ctx context.Context, name string) error {
	_, err := do[struct{}](ctx, c, request{method: http.MethodDelete, path: []string{"flows", name}})
	return err
}
