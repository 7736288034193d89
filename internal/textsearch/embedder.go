package textsearch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	// maxEmbedded is the most documents to rank by meaning. It is well within
	// cachedVectors, or each search would evict what the next one needs.
	maxEmbedded   = 10_000
	cachedVectors = 2 * maxEmbedded
	// embeddedBytes is how much of a text is sent, since models refuse long ones.
	embeddedBytes = 2000
	batchSize     = 32
	maxFetches    = 4

	// A search waits for patience. Its requests go on without it, so that a slow
	// model still fills the cache.
	patience       = 3 * time.Second
	requestTimeout = time.Minute
	// rest is how long the endpoint is left alone after a failure.
	rest = 15 * time.Second
)

// embedder keeps the endpoint's vectors, and keeps its failures from searches.
type embedder struct {
	endpoint Endpoint
	client   *http.Client
	log      *slog.Logger
	cache    *lru.Cache[string, vector]
	patience time.Duration
	// restUntil is nil while the endpoint works.
	restUntil atomic.Pointer[time.Time]

	slots    chan struct{}
	life     context.Context
	end      context.CancelFunc
	fetching sync.WaitGroup
}

func newEmbedder(endpoint Endpoint, log *slog.Logger) (*embedder, error) {
	cache, err := lru.New[string, vector](cachedVectors)
	if err != nil {
		return nil, err
	}
	e := &embedder{endpoint: endpoint, log: log, cache: cache, patience: patience, slots: make(chan struct{}, maxFetches)}
	e.client = &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, IdleConnTimeout: time.Minute, MaxIdleConnsPerHost: maxFetches},
		Timeout:   requestTimeout,
		// The texts and the key go only where the operator said.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	e.life, e.end = context.WithCancel(context.Background())
	return e, nil
}

func (e *embedder) close() {
	e.end()
	e.fetching.Wait()
	e.client.CloseIdleConnections()
}

// similarities rates each document from 0 to 1, or returns nil if any vector cannot be had.
func (e *embedder) similarities(ctx context.Context, query string, documents []Document) []float64 {
	if len(documents) == 0 || len(documents) > maxEmbedded {
		return nil
	}
	texts := []string{head(query, embeddedBytes)}
	for _, d := range documents {
		texts = append(texts, head(d.Title+": "+head(d.Text, embeddedBytes), embeddedBytes))
	}
	e.await(ctx, texts)
	vectors := make([]vector, len(texts))
	for i, text := range texts {
		if vectors[i], _ = e.cache.Get(text); vectors[i] == nil {
			return nil
		}
		if len(vectors[i]) != len(vectors[0]) {
			e.cache.Purge()
			e.failed(errors.New("its vectors differ in length, as when its model is replaced"))
			return nil
		}
	}
	similarities := make([]float64, len(documents))
	for i, v := range vectors[1:] {
		similarities[i] = min(max(v.dot(vectors[0]), 0), 1)
	}
	return similarities
}

// await returns once the texts are cached, or the endpoint has failed or taken too long.
func (e *embedder) await(ctx context.Context, texts []string) {
	if until := e.restUntil.Load(); until != nil && time.Now().Before(*until) {
		return
	}
	if texts = e.missing(texts); len(texts) == 0 {
		return
	}
	slots, done, late := e.slots, make(chan struct{}), time.After(e.patience)
	for {
		select {
		case slots <- struct{}{}:
			slots = nil
			e.fetching.Go(func() {
				e.fetch(texts)
				<-e.slots
				close(done)
			})
		case <-late:
			e.failed(fmt.Errorf("it took more than %s", e.patience))
			return
		case <-done:
			return
		case <-ctx.Done():
			return
		}
	}
}

// missing gives the distinct texts that are not cached. The others count as
// used, so that fetching these does not evict them.
func (e *embedder) missing(texts []string) (missing []string) {
	for _, text := range texts {
		if _, ok := e.cache.Get(text); !ok {
			missing = append(missing, text)
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}

func (e *embedder) fetch(texts []string) {
	for batch := range slices.Chunk(texts, batchSize) {
		// Another search may have fetched some meanwhile.
		if batch = e.missing(batch); len(batch) == 0 {
			continue
		}
		vectors, err := e.endpoint.embed(e.life, e.client, batch)
		if err != nil {
			e.failed(err)
			return
		}
		for i, text := range batch {
			e.cache.Add(strings.Clone(text), vectors[i]) // the text may be the head of a much longer one
		}
	}
	if e.restUntil.Swap(nil) != nil {
		e.log.Info("the embeddings endpoint works again")
	}
}

func (e *embedder) failed(err error) {
	now := time.Now()
	if until := e.restUntil.Swap(new(now.Add(rest))); (until == nil || now.After(*until)) && e.life.Err() == nil {
		e.log.Warn("the embeddings endpoint failed, so searches rank by full text alone", "error", err, "retry_in", rest)
	}
}
