package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"time"
)

// StartOptions qualify StartRun.
type StartOptions struct {
	// IdempotencyKey gives one run for any number of repeats of the same trigger.
	IdempotencyKey string
}

// StartRun starts a run of a flow, and does not wait for it. Events follows it to its end.
func (c *Client) StartRun(ctx context.Context, flow string, t Trigger, o StartOptions) (Run, error) {
	header := http.Header{}
	if o.IdempotencyKey != "" {
		header.Set("Idempotency-Key", o.IdempotencyKey)
	}
	return do[Run](ctx, c, request{method: http.MethodPost, path: []string{"flows", flow, "runs"}, header: header, body: t})
}

// RunFilter narrows a list of runs. A zero field matches all.
type RunFilter struct {
	Flow      string
	Status    string
	OlderThan time.Duration
	// Labels must all be the run's.
	Labels map[string]string
}

func (f RunFilter) query() url.Values {
	query := given(map[string]string{"flow": f.Flow, "status": f.Status})
	if f.OlderThan != 0 {
		query.Set("older_than", f.OlderThan.String())
	}
	for name, value := range f.Labels {
		query.Add("label", name+"="+value)
	}
	return query
}

// Runs lists runs, the newest first.
func (c *Client) Runs(ctx context.Context, f RunFilter) iter.Seq2[Run, error] {
	return list[Run](ctx, c, f.query(), "runs")
}

// RunCount is how many runs have one value of a label.
type RunCount struct {
	Value string `json:"value" doc:"Empty for the runs without the label."`
	Runs  int    `json:"runs"`
}

// CountRuns counts runs by their value of a label, the commonest first.
func (c *Client) CountRuns(ctx context.Context, f RunFilter, label string) iter.Seq2[RunCount, error] {
	query := f.query()
	query.Set("by", label)
	return list[RunCount](ctx, c, query, "runs", "counts")
}

// Run returns a run as it now stands.
func (c *Client) Run(ctx context.Context, id string) (Run, error) {
	return do[Run](ctx, c, request{method: http.MethodGet, path: []string{"runs", id}})
}

// Steps lists a run's steps in the order in which they were reached.
func (c *Client) Steps(ctx context.Context, id string) iter.Seq2[Step, error] {
	return list[Step](ctx, c, nil, "runs", id, "steps")
}

// CancelOptions qualify CancelRun.
type CancelOptions struct {
	// Force ends the run at once, without waiting for its steps to stop.
	Force bool
}

// CancelRun asks a run to stop. The run that it returns may not have ended yet.
func (c *Client) CancelRun(ctx context.Context, id string, o CancelOptions) (Run, error) {
	query := url.Values{}
	if o.Force {
		query.Set("force", "true")
	}
	return do[Run](ctx, c, request{method: http.MethodPost, path: []string{"runs", id, "cancel"}, query: query})
}
