// Package questions lists what runs ask of people, and takes each answer to
// the workflow that waits for it. Its refusals are faults.
package questions

import (
	"context"
	"encoding/json"
	"log/slog"

	"github.com/reachflow/reachflow/internal/protocol"
)

// Question is the row of one question. Its ID is unique in its namespace.
type Question struct {
	protocol.Question
	// Run is the id of the run that asks.
	Run string
}

// Store keeps the questions that runs' journals have brought. A missing
// question or run is a fault.NotFound.
type Store interface {
	// OpenQuestions lists the open questions of a run ("": of all), the oldest
	// first, from after the one with the given id ("": from the start).
	OpenQuestions(ctx context.Context, namespace, runID, after string, limit int) ([]Question, error)
	Question(ctx context.Context, namespace, id string) (Question, error)
	// CloseQuestion does nothing to a question that is closed.
	CloseQuestion(ctx context.Context, namespace string, q Question) error
}

// Engine reaches the workflows that ask.
type Engine interface {
	// Answer returns nil once the workflow has taken the answer. One that it no
	// longer waits for is a fault.Conflict, and an outage is a fault.Unavailable.
	Answer(ctx context.Context, workflow string, a protocol.Answer) error
}

// Values keeps an answer, by reference if it is large.
type Values interface {
	Keep(ctx context.Context, namespace string, data json.RawMessage) (protocol.Value, error)
}

// Config is what a Service works with.
type Config struct {
	Store  Store
	Engine Engine
	Values Values
	Log    *slog.Logger
}

// Service is safe for concurrent use, and any number may share a store.
type Service struct{ c Config }

// New makes a Service.
func New(c Config) *Service { return &Service{c: c} }

// List lists the open questions of a run ("": of all), the oldest first, from
// after the one with the given id ("": from the start).
func (s *Service) List(ctx context.Context, namespace, runID, after string, limit int) ([]Question, error) {
	return s.c.Store.OpenQuestions(ctx, namespace, runID, after, limit)
}

// Get returns one question, open or closed.
func (s *Service) Get(ctx context.Context, namespace, id string) (Question, error) {
	return s.c.Store.Question(ctx, namespace, id)
}
