package client

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/reachflow/reachflow/a2a"
)

// cancelTimeout bounds the request that stops a task whose caller has given up.
const cancelTimeout = 5 * time.Second

type callTokenKey struct{}

// WithCallToken returns a context whose Call and Send pass on the callToken
// that an agent was given with its work. Package agent does this for its functions.
func WithCallToken(ctx context.Context, token string) context.Context {
	return context.WithValue(ctx, callTokenKey{}, token)
}

// CallToken returns the context's call token, or "".
func CallToken(ctx context.Context) string {
	token, _ := ctx.Value(callTokenKey{}).(string)
	return token
}

// Send gives a message to "SKILL" or "SKILL@VERSION" through the A2A gateway,
// and waits until the task is done or has a question. Unlike Call, the work is
// a run: it is retried, and outlives a restart of the server or a worker.
//
// A message with no CallToken gets the context's. Sending one message ID twice
// gives one task. A failure is an *a2a.Error. If ctx ends, Send cancels the task.
func (c *Client) Send(ctx context.Context, skill string, m a2a.Message) (a2a.Task, error) {
	if strings.Trim(skill, ".") == "" {
		return a2a.Task{}, fmt.Errorf("%q is not a skill's id", skill)
	}
	server := strings.TrimSuffix(c.base, "/api/v1/namespaces/"+c.options.Namespace)
	at := a2a.Endpoint{
		URL:        server + "/a2a/" + c.options.Namespace + "/skills/" + url.PathEscape(skill),
		Credential: a2a.Credential{Bearer: c.options.Token},
	}
	// The connections belong to the transport, so this client needs no closing.
	gateway := a2a.NewClient(a2a.ClientOptions{Transport: cmp.Or(c.options.HTTPClient.Transport, http.DefaultTransport)})
	m.CallToken = cmp.Or(m.CallToken, CallToken(ctx))
	task, err := gateway.Send(ctx, at, m)
	if err == nil {
		task, err = gateway.Follow(ctx, at, task, nil)
	}
	if err != nil && ctx.Err() != nil && task.ID != "" {
		brief, stop := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
		defer stop()
		if failure := gateway.Cancel(brief, at, task.ID); failure != nil {
			err = fmt.Errorf("%w; task %s may still run, since canceling it failed: %v", err, task.ID, failure)
		}
	}
	return task, err
}
