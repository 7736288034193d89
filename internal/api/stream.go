package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/tmaxmax/go-sse"
)

const (
	// keepAliveEvery is short enough that a proxy does not take a quiet stream for a dead one.
	keepAliveEvery = 15 * time.Second
	// streamWriteTimeout frees the stream of a reader that has stopped reading.
	streamWriteTimeout = time.Minute
)

// eventsOf documents an answer of server-sent events whose data is a T.
func eventsOf[T any](s *server) *huma.Response {
	data := reflect.TypeFor[T]()
	return &huma.Response{
		Description: "Server-sent events, each with one " + data.Name() + " as its data",
		Content:     map[string]*huma.MediaType{"text/event-stream": {Schema: s.api.OpenAPI().Components.Schemas.Schema(data, true, "")}},
	}
}

// streaming answers with the events that follow writes, until it returns or the server stops.
func (s *server) streaming(ctx context.Context, follow func(context.Context, *stream) error) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(c huma.Context) {
		r, w := humago.Unwrap(c)
		w.Header().Set("Content-Type", "text/event-stream")
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Accel-Buffering", "no")
		ctx, stop := s.untilStopping(ctx)
		defer stop()
		// Whatever breaks the stream, its reader resumes with Last-Event-ID.
		if err := follow(ctx, &stream{w: w}); err != nil {
			s.Log.DebugContext(ctx, "an event stream ended early", "path", r.URL.Path, "error", err)
		}
	}}
}

type stream struct {
	w        http.ResponseWriter
	lastSent time.Time
}

type message struct {
	id, kind string
	data     any
}

// send writes messages or, with none, a keep-alive if one is due.
func (s *stream) send(messages []message) error {
	var encoded []*sse.Message
	for _, m := range messages {
		data, err := json.Marshal(m.data)
		if err != nil {
			return err
		}
		event := &sse.Message{ID: sse.ID(m.id), Type: sse.Type(m.kind)}
		event.AppendData(string(data))
		encoded = append(encoded, event)
	}
	if len(encoded) == 0 {
		if time.Since(s.lastSent) < keepAliveEvery {
			return nil
		}
		encoded = []*sse.Message{{}}
		encoded[0].AppendComment("waiting")
	}
	s.lastSent = time.Now()
	control := http.NewResponseController(s.w)
	if err := control.SetWriteDeadline(s.lastSent.Add(streamWriteTimeout)); err != nil {
		return err
	}
	for _, event := range encoded {
		if _, err := event.WriteTo(s.w); err != nil {
			return err
		}
	}
	return errors.Join(control.Flush(), control.SetWriteDeadline(time.Time{}))
}
