package a2a

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"
)

// ClientOptions configures a Client. The zero value is ready for use.
type ClientOptions struct {
	// Transport replaces the client's own. It must not repeat requests.
	Transport http.RoundTripper
}

// Client calls agents. It is safe for concurrent use and reuses connections.
//
// A call has no time limit but its context's, and carries that context's trace
// as a traceparent header. Send, Follow and Cancel fail with an *Error, or with
// ctx.Err() if the context has ended. An answer may hold up to 64 MiB.
type Client struct {
	transport http.RoundTripper
	// patience is how long Follow bears with an agent that does not answer.
	patience time.Duration
}

// NewClient returns a client, to be closed after use.
func NewClient(o ClientOptions) *Client {
	if o.Transport == nil {
		o.Transport = &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: 5 * time.Second}).DialContext,
			TLSHandshakeTimeout: 10 * time.Second,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 256,
			// Node and uvicorn close an idle connection after 5 s. A message
			// that crossed such a close would have an unknown outcome.
			IdleConnTimeout: 4 * time.Second,
		}
	}
	return &Client{transport: o.Transport, patience: 10 * time.Second}
}

// Close closes the connections that are not in use.
func (c *Client) Close() {
	(&http.Client{Transport: c.transport}).CloseIdleConnections()
}

// Send sends m once, and asks the agent to return without waiting for the work
// to end: pass a Task that is not Done to Follow. A task that has failed is an
// error, with the Task's ID still set.
func (c *Client) Send(ctx context.Context, to Endpoint, m Message) (Task, error) {
	w, err := c.wireTo(to)
	if err != nil {
		return Task{}, err
	}
	task, err := w.send(ctx, m)
	// A deadline that passed before the message went out leaves no doubt.
	if e, ok := errors.AsType[*Error](err); ok && e.Type == unreachable && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return task, err
	}
	return task, orContext(ctx, err)
}

// Cancel asks the agent to stop a task. A task that has ended, or that the
// agent does not know or cannot stop, is not an error: Follow tells what
// became of it.
func (c *Client) Cancel(ctx context.Context, to Endpoint, taskID string) error {
	w, err := c.wireTo(to)
	if err != nil {
		return err
	}
	if err = w.cancel(ctx, taskID); hasCode(err, codeTaskNotFound) {
		return nil
	}
	return orContext(ctx, err)
}

// wire is one protocol version on one binding. Its errors are *Error.
type wire interface {
	send(ctx context.Context, m Message) (Task, error)
	// get fails only if the task could not be read, not if the task has failed.
	get(ctx context.Context, taskID string) (*rawTask, error)
	cancel(ctx context.Context, taskID string) error
}

func (c *Client) wireTo(e Endpoint) (wire, error) {
	if !e.spoken() {
		return nil, errorf(unreachable, "", "the agent speaks %s, and this version of Reachflow calls only %s", e.protocol(), spokenProtocol)
	}
	if _, err := parseHTTPURL(e.URL); err != nil {
		return nil, errorf(unreachable, "", "cannot reach the agent: %v", err)
	}
	return jsonRPC{transport: c.transport, endpoint: e}, nil
}

func orContext(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}
