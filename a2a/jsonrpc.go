package a2a

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
)

// The JSON-RPC error codes that mean more than "the agent failed".
const (
	rpcInvalidParams   = -32602
	rpcTaskNotFound    = -32001
	rpcNotCancelable   = -32002
	rpcUnauthenticated = -31401
	rpcUnauthorized    = -31403
)

// jsonRPC is the wire of A2A 1.0 over JSON-RPC. a2a-go writes the requests.
// The replies are read here, since a2a-go rounds large numbers, refuses
// timestamps with no zone, and drops the body and headers of an HTTP error.
type jsonRPC struct {
	transport http.RoundTripper
	endpoint  Endpoint
}

var versionHeader = a2aclient.ServiceParams{sdk.SvcParamVersion: {string(sdk.Version)}}

func (w jsonRPC) send(ctx context.Context, m Message) (Task, error) {
	result, err := call[struct {
		Task    *rawTask    `json:"task"`
		Message *rawMessage `json:"message"`
	}](w, func(t a2aclient.Transport) (any, error) {
		return t.SendMessage(ctx, versionHeader, &sdk.SendMessageRequest{
			Tenant:  w.endpoint.Tenant,
			Message: m.toSDK(),
			Config:  &sdk.SendMessageConfig{ReturnImmediately: true, HistoryLength: new(historyLength)},
		})
	})
	switch {
	case err != nil:
		return Task{}, err
	case result.Task != nil:
		return result.Task.read()
	case result.Message != nil:
		return result.Message.content().answer(Task{ContextID: result.Message.ContextID})
	}
	return Task{}, errorf(agentError, codeInvalidAnswer, "the agent answered with neither a task nor a message; does it speak A2A 1.0?")
}

func (w jsonRPC) get(ctx context.Context, taskID string) (*rawTask, error) {
	return call[rawTask](w, func(t a2aclient.Transport) (any, error) {
		return t.GetTask(ctx, versionHeader, &sdk.GetTaskRequest{
			Tenant: w.endpoint.Tenant, ID: sdk.TaskID(taskID), HistoryLength: new(historyLength),
		})
	})
}

func (w jsonRPC) cancel(ctx context.Context, taskID string) error {
	_, err := call[struct{}](w, func(t a2aclient.Transport) (any, error) {
		return t.CancelTask(ctx, versionHeader, &sdk.CancelTaskRequest{Tenant: w.endpoint.Tenant, ID: sdk.TaskID(taskID)})
	})
	if hasCode(err, strconv.Itoa(rpcNotCancelable)) {
		return nil
	}
	return err
}

// call makes the one request that write asks of a2a-go, and decodes its result.
func call[Result any](w jsonRPC, write func(a2aclient.Transport) (any, error)) (*Result, error) {
	tap := &replyTap{transport: w.transport}
	_, err := write(a2aclient.NewJSONRPCTransport(w.endpoint.URL, &http.Client{Transport: tap}))
	if !errors.Is(err, errTapped) {
		return nil, errorf(invalidInput, "", "cannot write the request: %v", err)
	}
	if tap.err != nil {
		return nil, tap.err
	}
	r := tap.reply
	var envelope struct {
		Result *Result   `json:"result"`
		Error  *rpcError `json:"error"`
	}
	err = json.Unmarshal(r.body, &envelope)
	switch {
	case err == nil && envelope.Error != nil:
		return nil, envelope.Error.classify(r)
	case !r.ok():
		return nil, statusError(r).saying(string(r.body), nil)
	case err != nil || envelope.Result == nil:
		return nil, errorf(agentError, codeInvalidAnswer, "the agent at %s answered with something that is not an A2A result", r.host).
			saying(string(r.body), nil)
	}
	return envelope.Result, nil
}

// replyTap keeps the reply to itself, so that neither a2a-go decodes it nor
// http.Client follows a redirect, which would send the message again.
type replyTap struct {
	transport http.RoundTripper
	reply     *reply
	err       error
}

var errTapped = errors.New("the reply was kept")

func (t *replyTap) RoundTrip(req *http.Request) (*http.Response, error) {
	t.reply, t.err = exchange(t.transport, req)
	return nil, errTapped
}

type rpcError struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data"`
}

func (f *rpcError) classify(r *reply) *Error {
	e := errorf(agentError, strconv.Itoa(f.Code), "the agent at %s answered error %d", r.host, f.Code)
	if !r.ok() {
		e = statusError(r)
	}
	if e.Type == agentError {
		switch f.Code {
		case rpcInvalidParams:
			e.Type = invalidInput
		case rpcUnauthenticated, rpcUnauthorized:
			e.Type = denied
		case rpcTaskNotFound:
			e.Code = codeTaskNotFound
		case rpcNotCancelable:
			e.Code = strconv.Itoa(f.Code)
		}
	}
	return e.saying(f.Message, f.Data)
}

func hasCode(err error, code string) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == code
}
