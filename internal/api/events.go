package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/tmaxmax/go-sse"

	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/internal/runs"
)

const (
	// keepAliveEvery is short enough that a proxy does not take a quiet stream for a dead one.
	keepAliveEvery = 15 * time.Second
	// streamWriteTimeout frees the stream of a reader that has stopped reading.
	streamWriteTimeout = time.Minute
)

func (s *server) routeEvents() {
	event := s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[client.Event](), true, "")
	route(s, huma.Operation{
		Method: http.MethodGet, Path: "/runs/{id}/events", OperationID: "watch-run",
		Summary: "Stream a run's events until it ends", Tags: []string{"runs"},
		Responses: map[string]*huma.Response{
			"200": {
				Description: "Server-sent events, each with an Event as its data",
				Content:     map[string]*huma.MediaType{"text/event-stream": {Schema: event}},
			},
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
	return &huma.StreamResponse{Body: func(c huma.Context) {
		_, w := humago.Unwrap(c)
		w.Header().Set("Content-Type", "text/event-stream")
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Accel-Buffering", "no")
		ctx, stop := s.untilStopping(ctx)
		defer stop()
		out := stream{w: w, run: run.ID}
		// Whatever breaks the stream, its reader resumes with Last-Event-ID.
		if err := s.Runs.Follow(ctx, run, in.After, out.send); err != nil {
			s.Log.DebugContext(ctx, "an event stream ended early", "run", run.ID, "error", err)
		}
	}}, nil
}

type stream struct {
	w        http.ResponseWriter
	run      string
	lastSent time.Time
}

func (s *stream) send(events []runs.Event) error {
	var messages []*sse.Message
	for _, e := range events {
		shown := showEvent(s.run, e)
		data, err := json.Marshal(shown)
		if err != nil {
			return err
		}
		message := &sse.Message{ID: sse.ID(strconv.FormatInt(e.ID, 10)), Type: sse.Type(shown.Type)}
		message.AppendData(string(data))
		messages = append(messages, message)
	}
	if len(messages) == 0 {
		if time.Since(s.lastSent) < keepAliveEvery {
			return nil
		}
		messages = []*sse.Message{{}}
		messages[0].AppendComment("waiting")
	}
	s.lastSent = time.Now()
	control := http.NewResponseController(s.w)
	if err := control.SetWriteDeadline(s.lastSent.Add(streamWriteTimeout)); err != nil {
		return err
	}
	for _, message := range messages {
		if _, err := message.WriteTo(s.w); err != nil {
			return err
		}
	}
	return errors.Join(control.Flush(), control.SetWriteDeadline(time.Time{}))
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
