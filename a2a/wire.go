package a2a

import (
	"context"
	"errors"
	"iter"
	"net/url"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
)

// request has a2a-go write one request, in the version and binding of its
// transport. That transport only records it: the request is sent and its reply
// read here, since a2a-go caps no sizes, alters numbers, and drops the body and
// headers of an HTTP error.
type request func(a2aclient.Transport, a2aclient.ServiceParams) error

// errRecorded stops a2a-go once it has written a request.
var errRecorded = errors.New("the request was recorded")

// results sends a request once, and yields the JSON of its result, or of each
// event if the reply is a stream. Its errors are *Error, and end the sequence.
func (c *Client) results(ctx context.Context, at Endpoint, write request) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		if !at.spoken() {
			yield(nil, errorf(unreachable, "", "the agent speaks %s, and Reachflow calls %s", at.protocol(), spokenProtocol))
			return
		}
		carry := c.overHTTP
		if at.binding() == bindingGRPC {
			carry = c.overGRPC
		}
		ctx, hangUp := context.WithCancel(ctx)
		defer hangUp()
		for retried := false; ; retried = true {
			p, err := c.prove(ctx, at.Credential)
			if err != nil {
				yield(nil, err)
				return
			}
			taken := false
			failure := carry(ctx, at, p, write, func(result []byte) bool {
				taken = true
				return yield(result, nil)
			})
			if failure == nil {
				return
			}
			// A request refused for its token was not acted on, and a new token may do.
			if taken || retried || failure.reason != reasonUnauthenticated || !p.expire() {
				yield(nil, p.secrets.redact(failure))
				return
			}
		}
	}
}

// result is results for a request with one result, which may be empty.
func (c *Client) result(ctx context.Context, at Endpoint, write request) ([]byte, error) {
	for result, err := range c.results(ctx, at, write) {
		return result, err
	}
	return nil, errSilent()
}

func errSilent() *Error {
	return errorf(outcomeUnknown, "", "the agent ended its stream with no answer, so it may have done the work")
}

func errUnwritable(at Endpoint, cause error) *Error {
	return errorf(invalidInput, "", "cannot write the request in %s: %v", at.protocol(), cause)
}

func errTooLarge() *Error {
	return errorf(tooLarge, "", "the agent's answer is past the limit of %d MiB", maxBodyBytes>>20)
}

func errUnreachable(host string, cause any) *Error {
	return errorf(unreachable, "", "cannot reach the agent at %s: %v; is it running?", host, cause)
}

func errCut(host string, cause any) *Error {
	return errorf(outcomeUnknown, "", "the connection to the agent at %s failed after the request was sent, so it may have done the work: %v", host, cause)
}

func (e Endpoint) params() a2aclient.ServiceParams {
	return a2aclient.ServiceParams{sdk.SvcParamVersion: {e.version()}}
}

// taskID is a task's id as a2a-go needs it, which unescapes a path once before it sends it.
func (e Endpoint) taskID(id string) sdk.TaskID {
	if e.binding() == bindingREST {
		id = url.PathEscape(url.PathEscape(id))
	}
	return sdk.TaskID(id)
}

// getTask fails only if the task could not be read, not if the task has failed.
func (c *Client) getTask(ctx context.Context, at Endpoint, id string, history int) (*rawTask, error) {
	body, err := c.result(ctx, at, func(t a2aclient.Transport, p a2aclient.ServiceParams) error {
		_, err := t.GetTask(ctx, p, &sdk.GetTaskRequest{Tenant: at.Tenant, ID: at.taskID(id), HistoryLength: &history})
		return err
	})
	if err != nil {
		return nil, err
	}
	hidden := c.secretsOf(at.Credential)
	event, err := parseEvent(body, at)
	if err != nil {
		return nil, hidden.redact(err)
	}
	event.ID, event.secrets = id, hidden
	return &event.rawTask, nil
}
