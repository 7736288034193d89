package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

const stock = `{"id": "stock", "default_version": "v2", "default_chosen": true, "weights": {"stable": 9, "canary": 1, "spare": 0},
	"relevance": 0.5, "versions": [{"version": "v2", "rate_limit": 50, "callers": ["returns@3"],
	"instances": [{"agent": "shop", "id": "a", "state": "healthy", "why": "the fastest\u001b[2J"}]}]}`

func TestShowingSkills(t *testing.T) {
	page := reply{body: `{"items": [` + stock + `]}`}
	serve(t, routes{"GET /skills": page, "GET /skills?q=in+stock": page, "GET /skills/stock": {body: stock}})
	assert.Regexp(t, `stock +v2 +1/1`, reachflow(t, "skills", "list").stdout)
	assert.Regexp(t, `0.50 +stock`, reachflow(t, "skills", "search", "in", "stock").stdout)
	assert.Equal(t, 2, reachflow(t, "skills", "search").code)
	shown := reachflow(t, "skills", "show", "stock").stdout
	for _, want := range []string{"canary=1 (10%), spare=0 (standby)", "50 a second", "returns@3", `the fastest\x1b`} {
		assert.Contains(t, shown, want)
	}
}

func TestARouteKeepsWhatIsNotGiven(t *testing.T) {
	s := serve(t, routes{"GET /skills/stock": {body: stock}, "PUT /skills/stock/route": {body: stock}})
	for want, flags := range map[string][]string{
		`{"weights": {"a": 1, "b": 0}, "default_version": "v2"}`:                       {"--weight", "a=1", "--weight", "b=0"},
		`{"weights": {"stable": 9, "canary": 1, "spare": 0}, "default_version": "v1"}`: {"--default-version", "v1"},
		`{}`: {"--clear"},
	} {
		assert.Zero(t, reachflow(t, append([]string{"skills", "route", "stock"}, flags...)...).code)
		body, _ := s.got("PUT /skills/stock/route")
		assert.JSONEq(t, want, body)
	}
	for _, wrong := range []string{"a", "a=-1", "=1", "a=1,a=2"} {
		assert.Equal(t, 2, reachflow(t, "skills", "route", "stock", "--weight", wrong).code, wrong)
	}
}

func TestDrainWaitsUntilTheInstanceIsIdle(t *testing.T) {
	var inFlight atomic.Int32
	inFlight.Store(3)
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut {
			body, _ := io.ReadAll(r.Body)
			assert.JSONEq(t, `{"draining": true}`, string(body))
			w.WriteHeader(http.StatusNoContent)
			return
		}
		_, _ = fmt.Fprintf(w, `{"instances": [{"id": "a", "state": "draining", "signals": {"in_flight": %d}},
			{"id": "b", "state": "healthy", "signals": {"in_flight": 7}}]}`, max(inFlight.Add(-1), 0))
	}))
	defer s.Close()
	assert.Equal(t,
		result{0, "shop, instance a, is idle\n", "waiting for 2 calls in flight\nwaiting for 1 call in flight\n"},
		reachflow(t, "agents", "drain", "shop", "--instance", "a", "--server", s.URL))
	undone := reachflow(t, "agents", "drain", "shop", "--instance", "b", "--server", s.URL)
	assert.Equal(t, 1, undone.code)
	assert.Contains(t, undone.stderr, "takes calls again")
}

func TestUndoingADrain(t *testing.T) {
	s := serve(t, routes{"PUT /agents/shop/drain": {status: http.StatusNoContent}})
	assert.Equal(t, result{stdout: "shop takes calls again\n"}, reachflow(t, "agents", "drain", "shop", "--undo"))
	body, _ := s.got("PUT /agents/shop/drain")
	assert.JSONEq(t, `{"draining": false}`, body)
}
