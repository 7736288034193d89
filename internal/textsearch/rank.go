// Package textsearch ranks documents against a query: by full text and, where
// an endpoint gives embeddings, by meaning too. It keeps no index, so callers
// pass the documents as they are now.
package textsearch

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reachflow/reachflow/internal/fault"
)

// MaxQuery is the longest query, in characters.
const MaxQuery = 10_000

// leastSimilarity is the cosine from which a document is found by meaning alone.
const leastSimilarity = 0.25

// Document is one thing to be found. A word in its title counts for more than one in its text.
type Document struct{ Title, Text string }

// Match is a document that fits a query.
type Match struct {
	// Index is the document's place among those given.
	Index int
	// Relevance is above 0, and 1 where the query is the document's title.
	Relevance float64
}

// Ranker is safe for concurrent use. Its zero value ranks by full text alone.
type Ranker struct{ embedder *embedder }

// New returns a ranker that uses the endpoint, if one is set. End it with Close.
func New(e Endpoint, log *slog.Logger) (*Ranker, error) {
	if err := e.Check(); err != nil || e.URL == "" {
		return &Ranker{}, err
	}
	embedder, err := newEmbedder(e, cmp.Or(log, slog.Default()))
	return &Ranker{embedder}, err
}

// Close ends the requests to the endpoint that are under way, once no Rank is running.
func (r *Ranker) Close() {
	if r.embedder != nil {
		r.embedder.close()
	}
}

// Rank returns the documents that fit the query, the best first, and equals in
// the order given. A failure of the endpoint is logged, and leaves the ranking
// to full text. The error is a fault.Invalid about the query, or that of ctx.
func (r *Ranker) Rank(ctx context.Context, query string, documents []Document) ([]Match, error) {
	query = strings.TrimSpace(query)
	if query == "" {
		return nil, fault.Invalid.Errorf("the query is blank; give some words to search for")
	}
	if n := utf8.RuneCountInString(query); n > MaxQuery {
		return nil, fault.Invalid.Errorf("the query has %d characters, and the limit is %d", n, MaxQuery)
	}
	var similarities []float64
	if r.embedder != nil {
		similarities = r.embedder.similarities(ctx, query, documents)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var matches []Match
	for i, relevance := range textScores(query, documents) {
		if similarities != nil && (relevance > 0 || similarities[i] >= leastSimilarity) {
			relevance = (relevance + similarities[i]) / 2
		}
		if strings.EqualFold(query, documents[i].Title) {
			relevance = 1
		}
		if relevance > 0 {
			matches = append(matches, Match{i, relevance})
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Relevance, a.Relevance) })
	return matches, nil
}
