package api

import (
	"context"
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/internal/runs"
)

func (s *server) routeEvents() {
	route(s, huma.Operation{
		Method: http.MethodGet, Path: "/runs/{id}/events", OperationID: "watch-run",
		Summary: "Stream a run's events until it ends", Tags: []string{"runs"},
		Responses: map[string]*huma.Response{
			"200": eventsOf[client.Event](s),
			"204": {Description: "The run has ended, and Last-Event-ID is its last event"},
		},
	}, s.watchRun)
}

func (s *server) watchRun(ctx context.Context, in *struct {
	OfRun
	After int64 `header:"Last-Event-ID" minimum:"0" doc:"Resume after this event."`
}) (*huma.StreamResponse, error) {
	run, err := s.Runs.Run(ctx, in.Namespace, in.ID)
	if err != nil {
		return nil, err
	}
	if run.Status.Ended() {
		left, err := s.Runs.Events(ctx, run, in.After, 1)
		if err != nil {
			return nil, err
		}
		if len(left) == 0 {
			// This is the one answer that stops a browser from connecting again.
			return &huma.StreamResponse{Body: func(c huma.Context) { c.SetStatus(http.StatusNoContent) }}, nil
		}
	}
	return s.streaming(ctx, func(ctx context.Context, out *stream) error {
		return s.Runs.Follow(ctx, run, in.After, func(events []runs.Event) error {
			messages := make([]message, len(events))
			for i, e := range events {
				shown := showEvent(run.ID, e)
				messages[i] = message{strconv.FormatInt(e.ID, 10), shown.Type, shown}
			}
			return out.send(messages)
		})
	}), nil
}

func showEvent(run string, e runs.Event) client.Event {
	shown := client.Event{ID: e.ID, Type: "run", At: e.At, Status: string(e.Status), Error: showFailure(e.Error)}
	switch {
	case e.Step != nil:
		shown.Type, shown.Step = "step", new(showStep(*e.Step))
	case e.Progress != nil:
		shown.Type, shown.Progress = "progress", new(client.Progress(*e.Progress))
	case e.Question != nil:
		shown.Type, shown.Question = "question", new(showQuestion(run, *e.Question))
	}
	return shown
}
