package textsearch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// model is an endpoint to which "money" and "refund" mean the same.
type model struct {
	t               *testing.T
	texts, requests atomic.Int32
	// instead, if set, answers in the model's place.
	instead atomic.Pointer[http.HandlerFunc]
	padding atomic.Int32
	log     bytes.Buffer
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.requests.Add(1)
	if instead := m.instead.Load(); instead != nil {
		(*instead)(w, r)
		return
	}
	m.answer(w, r)
}

func (m *model) answer(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model string
		Input []string
	}
	assert.NoError(m.t, json.NewDecoder(r.Body).Decode(&request))
	assert.Equal(m.t, []string{"/v1/embeddings", "Bearer sesame", "small"}, []string{r.URL.Path, r.Header.Get("Authorization"), request.Model})
	assert.LessOrEqual(m.t, len(request.Input), batchSize)
	m.texts.Add(int32(len(request.Input)))
	var data []any
	for i, text := range slices.Backward(request.Input) {
		v := vector{0, 2}
		if strings.Contains(text, "money") || strings.Contains(text, "refund") {
			v = vector{3, 0}
		}
		data = append(data, map[string]any{"index": i, "embedding": append(v, make(vector, m.padding.Load())...)})
	}
	assert.NoError(m.t, json.NewEncoder(w).Encode(map[string]any{"data": data}))
}

func newModel(t *testing.T) (*model, *Ranker, *httptest.Server) {
	m := &model{t: t}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	r, err := New(Endpoint{URL: server.URL + "/v1/", Model: "small", Key: "sesame\r\n"}, slog.New(slog.NewTextHandler(&m.log, nil)))
	require.NoError(t, err)
	t.Cleanup(r.Close)
	r.embedder.patience = time.Minute
	return m, r, server
}

func TestEmbeddingsFindByMeaningAndAreCached(t *testing.T) {
	m, r, _ := newModel(t)
	documents := slices.Clone(catalog)
	for i := range 2 * batchSize {
		documents = append(documents, Document{Title: fmt.Sprint("other", i)})
	}
	for range 2 {
		require.Equal(t, []string{"issue-refund"}, found(t, r, "money", documents))
		require.EqualValues(t, len(documents)+1, m.texts.Load())
	}
	documents[0].Text = "Counts the money."
	require.Equal(t, []string{"check_stock", "issue-refund"}, found(t, r, "money", documents))
	require.EqualValues(t, len(documents)+2, m.texts.Load(), "only the changed text is sent")
}

func TestAFailingEndpointLeavesFullTextAndIsTriedAgain(t *testing.T) {
	says := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}
	}
	for name, answer := range map[string]http.HandlerFunc{
		"refusal":  says(401, "sesame is not a key"),
		"redirect": says(307, ""),
		"page":     says(200, "<html>"),
		"too few":  says(200, `{"data": []}`),
		"repeated": says(200, `{"data": [`+strings.Repeat(`{"embedding": [1]},`, len(catalog))+`{"embedding": [1]}]}`),
	} {
		t.Run(name, func(t *testing.T) {
			m, r, _ := newModel(t)
			m.instead.Store(&answer)
			for range 3 {
				require.Equal(t, []string{"check_stock"}, found(t, r, "warehouse money", catalog))
			}
			require.EqualValues(t, 1, m.requests.Load())
			require.Equal(t, 1, strings.Count(m.log.String(), "full text alone"))
			require.NotContains(t, m.log.String(), "sesame")

			m.instead.Store(nil)
			r.embedder.restUntil.Store(&time.Time{})
			require.Contains(t, found(t, r, "warehouse money", catalog), "issue-refund")
		})
	}
}

func TestAnEndpointThatIsDownLeavesFullTextAndTheCache(t *testing.T) {
	_, r, server := newModel(t)
	require.NotEmpty(t, found(t, r, "money", catalog))
	server.Close()
	require.Equal(t, []string{"check_stock"}, found(t, r, "warehouse", catalog))
	require.Equal(t, []string{"issue-refund"}, found(t, r, "money", catalog))
}

func TestASlowEndpointFillsTheCacheBehindTheSearch(t *testing.T) {
	m, r, _ := newModel(t)
	r.embedder.patience = 50 * time.Millisecond
	release := make(chan struct{})
	m.instead.Store(new(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		<-release
		m.answer(w, r)
	})))
	early := found(t, r, "warehouse money", catalog)
	close(release)
	require.Equal(t, []string{"check_stock"}, early)
	r.embedder.fetching.Wait()
	require.Contains(t, found(t, r, "warehouse money", catalog), "issue-refund")
}

func TestAReplacedModelEmptiesTheCache(t *testing.T) {
	m, r, _ := newModel(t)
	require.NotEmpty(t, found(t, r, "money", catalog))
	m.padding.Store(5)
	require.Empty(t, found(t, r, "my money", catalog))
	r.embedder.restUntil.Store(&time.Time{})
	require.Equal(t, []string{"issue-refund"}, found(t, r, "my money", catalog))
}

func TestEndpointSettings(t *testing.T) {
	for e, want := range map[Endpoint]string{
		{Key: "k"}:                        "need both",
		{URL: "http://127.0.0.1"}:         "need both",
		{URL: "127.0.0.1:80", Model: "m"}: "http or https",
		{"http://127.0.0.1", "m", "k\nk"}: "one line",
	} {
		require.ErrorContains(t, e.Check(), want)
	}
	address, err := Endpoint{URL: "http://127.0.0.1/v1/embeddings?api-version=1"}.address()
	require.NoError(t, err)
	require.Equal(t, "http://127.0.0.1/v1/embeddings?api-version=1", address)
}
