package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"time"

	"github.com/tmaxmax/go-sse"
)

const (
	maxEventBytes = 64 << 20
	firstPause    = 50 * time.Millisecond
	longestPause  = time.Second
	// longestSilence is three of the server's keep-alives.
	longestSilence = 45 * time.Second
)

// stream is a reader's place in server-sent events of type T, over any number of connections.
type stream[T any] struct {
	client *Client
	path   []string
	// what names the events in messages.
	what string
	// isLast is nil for a stream that has no end.
	isLast func(T) bool

	lastID   string
	lastOpen time.Time
	pause    time.Duration
}

// follow yields the events, and resumes a stream that was once open. Each use starts from the beginning.
func (s stream[T]) follow(ctx context.Context, yield func(T, error) bool) {
	var none T
	s.pause = firstPause
	for {
		err := s.read(ctx, yield)
		if err == nil {
			return
		}
		if s.lastOpen.IsZero() || !passing(err) || time.Since(s.lastOpen) > s.client.options.ResumeFor {
			yield(none, err)
			return
		}
		select {
		case <-ctx.Done():
			yield(none, ctx.Err())
			return
		case <-time.After(s.pause):
			s.pause = min(2*s.pause, longestPause)
		}
	}
}

// read follows one connection. It returns nil when the stream has ended or yield wants no more.
func (s *stream[T]) read(ctx context.Context, yield func(T, error) bool) error {
	header := http.Header{"Accept": {"text/event-stream"}}
	if s.lastID != "" {
		header.Set("Last-Event-ID", s.lastID)
	}
	resp, err := s.client.send(ctx, request{method: http.MethodGet, path: s.path, header: header})
	if err != nil {
		return err
	}
	defer func() {
		_ = resp.Body.Close()
		s.lastOpen = time.Now()
	}()
	if resp.StatusCode == http.StatusNoContent {
		return nil
	}
	if media, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type")); media != "text/event-stream" {
		return fmt.Errorf("%s sent %q for %s; is it a Reachflow server?", s.client.server, media, s.what)
	}
	body := &watchedReader{ReadCloser: resp.Body}
	for message, err := range sse.Read(body, &sse.ReadConfig{MaxEventSize: maxEventBytes}) {
		if err != nil && body.err != nil {
			return s.client.unreachable(ctx, err)
		}
		if err == nil && message.Data == "" {
			continue
		}
		var e T
		if err == nil {
			err = json.Unmarshal([]byte(message.Data), &e)
		}
		if err != nil {
			return fmt.Errorf("reading %s: %w", s.what, err)
		}
		s.lastID, s.pause = cmp.Or(message.LastEventID, s.lastID), firstPause
		if !yield(e, nil) || (s.isLast != nil && s.isLast(e)) {
			return nil
		}
	}
	return s.client.unreachable(ctx, io.ErrUnexpectedEOF)
}

// watchedReader tells a broken connection, which is worth resuming, from an
// event that cannot be parsed, which would only come again.
type watchedReader struct {
	io.ReadCloser
	err error
}

func (r *watchedReader) Read(p []byte) (n int, err error) {
	defer time.AfterFunc(longestSilence, func() { _ = r.Close() }).Stop()
	n, r.err = r.ReadCloser.Read(p)
	return n, r.err
}

func passing(err error) bool {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p.Status >= http.StatusInternalServerError || p.Status == http.StatusTooManyRequests
	}
	return errors.Is(err, ErrUnreachable)
}
