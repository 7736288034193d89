package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/reachflow/reachflow/internal/hooks"
)

const (
	hookPath    = "/flows/{name}/hooks/{hook}"
	hookPattern = http.MethodPost + " " + prefix + hookPath
)

type delivery struct {
	OfFlow
	Hook    string `path:"hook" maxLength:"200"`
	RawBody []byte `contentType:"application/json"`
	header  http.Header
}

// Resolve implements huma.Resolver: which headers matter is for the flow to say.
func (d *delivery) Resolve(ctx huma.Context) []error {
	r, _ := humago.Unwrap(ctx)
	d.header = r.Header
	return nil
}

// receipt tells a sender no more of a run than its id.
type receipt struct {
	Run     string `json:"run,omitempty" doc:"The id of the run that this delivery started."`
	Skipped bool   `json:"skipped,omitempty" doc:"The hook's condition was false, and no run was started."`
}

func (s *server) routeHooks() {
	route(s, huma.Operation{
		Method: http.MethodPost, Path: hookPath, OperationID: "deliver-hook", Summary: "Trigger a flow by a signed webhook",
		Tags: []string{"runs"}, DefaultStatus: http.StatusAccepted, MaxBodyBytes: maxDataBytes, SkipValidateBody: true,
	}, s.deliverHook)
	s.alsoAnswers(hookPath, "202", "200", "The hook's condition was false")
	s.api.OpenAPI().Paths[prefix+hookPath].Post.RequestBody.Required = false
}

func (s *server) deliverHook(ctx context.Context, in *delivery) (*reply[receipt], error) {
	run, err := s.Hooks.Receive(ctx, hooks.Delivery{Namespace: in.Namespace, Flow: in.Name, Hook: in.Hook, Header: in.header, Body: in.RawBody})
	switch {
	case errors.Is(err, hooks.ErrSignature):
		return nil, newProblem(http.StatusUnauthorized, err.Error())
	case err != nil:
		return nil, err
	case run == nil:
		return ok(receipt{Skipped: true}), nil
	}
	return &reply[receipt]{Status: http.StatusAccepted, Body: receipt{Run: run.ID}}, nil
}
