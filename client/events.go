package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"mime"
	"net/http"
	"strconv"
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

// Events yields each of a run's events once, from its first to the one that
// ends the run. When the stream breaks, as it does when a server restarts, it
// resumes where it was, for up to Options.ResumeFor. An error is the last thing yielded.
func (c *Client) Events(ctx context.Context, id string) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		s := stream{client: c, run: id, pause: firstPause}
		for {
			err := s.read(ctx, yield)
			if err == nil {
				return
			}
			if s.lastOpen.IsZero() || !passing(err) || time.Since(s.lastOpen) > c.options.ResumeFor {
				yield(Event{}, err)
				return
			}
			select {
			case <-ctx.Done():
				yield(Event{}, ctx.Err())
				return
			case <-time.After(s.pause):
				s.pause = min(2*s.pause, longestPause)
			}
		}
	}
}

// stream is a reader's place in a run's events, over any number of connections.
type stream struct {
	client   *Client
	run      string
	lastID   int64
	lastOpen time.Time
	pause    time.Duration
}

// read follows one connection. It returns nil when the run has ended or yield wants no more.
func (s *stream) read(ctx context.Context, yield func(Event, error) bool) error {
	header := http.Header{"Accept": {"text/event-stream"}}
	if s.lastID != 0 {
		header.Set("Last-Event-ID", strconv.FormatInt(s.lastID, 10))
	}
	resp, err := s.client.send(ctx, request{method: http.MethodGet, path: []string{"runs", s.run, "events"}, header: header})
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
		return fmt.Errorf("%s sent %q for the events of run %s; is it a Reachflow server?", s.client.server, media, s.run)
	}
	body := &watchedReader{ReadCloser: resp.Body}
	for message, err := range sse.Read(body, &sse.ReadConfig{MaxEventSize: maxEventBytes}) {
		if err != nil && body.err != nil {
			return s.client.unreachable(ctx, err)
		}
		if err == nil && message.Data == "" {
			continue
		}
		var e Event
		if err == nil {
			err = json.Unmarshal([]byte(message.Data), &e)
		}
		if err != nil {
			return fmt.Errorf("reading the events of run %s: %w", s.run, err)
		}
		s.lastID, s.pause = e.ID, firstPause
		if !yield(e, nil) || (e.Type == "run" && e.Status != "running" && e.Status != "waiting") {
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
