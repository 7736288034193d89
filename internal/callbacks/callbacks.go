// Package callbacks tells a trigger's callback_url when its run waits for a
// person and when it ends, as signed Standard Webhooks.
package callbacks

import (
	"context"
	"log/slog"
	"time"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/outbound"
	"github.com/reachflow/reachflow/internal/questions"
	"github.com/reachflow/reachflow/internal/runs"
)

const maxURLBytes = 4096

// Callback is how far one run's URL has been told.
type Callback struct {
	Namespace, RunID string
	// URL may hold a token, so it reaches no log or answer.
	URL string
	// Seen is the last event that needs no more telling.
	Seen int64
	// Trying is the id of the Notice that has had Failures.
	Trying   string
	Failures int
	Due      time.Time
	Finished bool
}

// Notice is one thing to tell. Its ID is the same in every try.
type Notice struct {
	ID  string
	At  time.Time
	Run runs.Run
	// Question is what the run waits for, or nil if it has ended.
	Question *questions.Question
}

// Store keeps Callbacks, each made with its run.
type Store interface {
	// ClaimCallbacks holds, until a time, those that are Due and whose run has
	// ended, or has an open question and events past Seen.
	ClaimCallbacks(ctx context.Context, now, until time.Time, limit int) ([]Callback, error)
	// ReleaseCallback forgets one that is Finished. It stores another if it is still held until claim.
	ReleaseCallback(ctx context.Context, c Callback, claim time.Time) error
	Run(ctx context.Context, namespace, id string) (runs.Run, error)
	Events(ctx context.Context, namespace, id string, after int64, limit int) ([]runs.Event, error)
	Question(ctx context.Context, namespace, id string) (questions.Question, error)
}

// Secrets holds the signing secret. A missing one is a fault.NotFound.
type Secrets interface {
	Reveal(ctx context.Context, namespace, name string) (string, error)
}

// Service is safe for concurrent use, and any number may share a store.
type Service struct {
	Store   Store
	Secrets Secrets
	Guard   outbound.Guard
	Log     *slog.Logger
}

// Check refuses a URL that could not be told, before a run is started for it.
func (s Service) Check(ctx context.Context, namespace, url string) error {
	if len(url) > maxURLBytes {
		return fault.Invalid.Errorf("the URL has %d bytes, and the limit is %d", len(url), maxURLBytes)
	}
	if err := s.Guard.CheckURL(url); err != nil {
		return err
	}
	_, err := s.key(ctx, namespace)
	return err
}
