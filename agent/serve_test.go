package agent

import (
	"context"
	"encoding/json"
	"log/slog"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/a2a"
	"github.com/reachflow/reachflow/client"
)

func TestMain(m *testing.M) {
	beatEvery, spreadTime = 5*time.Millisecond, 0
	os.Exit(m.Run())
}

// rig is an agent whose calls wait for release, with a registry that records what it is told.
type rig struct {
	t       *testing.T
	url     string
	stop    context.CancelFunc
	done    chan error
	release chan struct{}

	mu           sync.Mutex
	refusals     map[string]int
	counts       map[string]int
	registration client.Registration
	beat         client.Heartbeat
}

func (r *rig) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	what := path.Base(req.URL.Path)
	r.counts[what]++
	switch {
	case r.refusals[what] != 0:
		w.WriteHeader(r.refusals[what])
	case what == "agents":
		assert.NoError(r.t, json.NewDecoder(req.Body).Decode(&r.registration))
		_ = json.NewEncoder(w).Encode(client.Agent{Name: "shop", Instances: []client.Instance{
			{ID: "other"}, {ID: "this", URL: r.registration.URL, Generation: r.registration.Generation},
		}})
	default:
		assert.Contains(r.t, req.URL.Path, "/agents/shop/instances/this/")
		_ = json.NewDecoder(req.Body).Decode(&r.beat)
		w.WriteHeader(http.StatusNoContent)
	}
}

func (r *rig) refuse(what string, status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refusals[what] = status
}

func (r *rig) until(condition func() bool) {
	r.t.Helper()
	require.Eventually(r.t, func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return condition()
	}, time.Minute, time.Millisecond)
}

func newRig(t *testing.T, o Options, refusals map[string]int) *rig {
	r := &rig{t: t, done: make(chan error, 1), release: make(chan struct{}), refusals: refusals, counts: map[string]int{}}
	registry := httptest.NewServer(r)
	t.Cleanup(registry.Close)
	var err error
	o.Client, err = client.New(registry.URL, client.Options{})
	require.NoError(t, err)
	o.Listener, err = net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	r.url, o.Log = "http://"+o.Listener.Addr().String(), slog.New(slog.DiscardHandler)
	shop := Agent{Name: "shop", Skills: []Skill{Func(Contract{ID: "hold"}, func(ctx context.Context, text string) (string, error) {
		select {
		case <-r.release:
		case <-ctx.Done():
		}
		return text, ctx.Err()
	})}}
	var ctx context.Context
	ctx, r.stop = context.WithCancel(t.Context())
	go func() { r.done <- shop.Serve(ctx, o) }()
	return r
}

func (r *rig) hold() (*a2a.Client, a2a.Task) {
	caller := a2a.NewClient(a2a.ClientOptions{})
	r.t.Cleanup(caller.Close)
	task, err := caller.Send(r.t.Context(), a2a.Endpoint{URL: r.url}, a2a.Message{Text: "kept"})
	require.NoError(r.t, err)
	r.until(func() bool { return r.beat.QueueDepth == 1 })
	return caller, task
}

func TestADrainKeepsAnAnswerUntilItIsRead(t *testing.T) {
	r := newRig(t, Options{Tags: []string{"canary"}, Load: func() (float64, float64) { return 7, math.NaN() }}, map[string]int{})
	caller, task := r.hold()
	r.until(func() bool {
		return r.beat == client.Heartbeat{Generation: r.registration.Generation, QueueDepth: 1, CPU: 1} && r.registration.Tags[0] == "canary"
	})
	r.stop()
	r.until(func() bool { return r.counts["drain"] == 1 })
	require.Eventually(t, func() bool {
		_, err := call(t.Context(), r.url, a2a.Message{Version: "none", Text: "new"})
		return strings.HasPrefix(err.Error(), "unreachable")
	}, time.Minute, time.Millisecond)
	close(r.release)
	task, err := caller.Follow(t.Context(), a2a.Endpoint{URL: r.url}, task, nil)
	require.NoError(t, err)
	assert.Equal(t, "kept", task.Text)
	assert.NoError(t, <-r.done)
}

func TestADrainThatRunsOutCancelsTheWork(t *testing.T) {
	r := newRig(t, Options{DrainTimeout: time.Millisecond}, map[string]int{})
	r.hold()
	r.stop()
	assert.ErrorContains(t, <-r.done, "canceled 1 open tasks")
}

func TestWaitsForTheServerAndRegistersAgainWhenForgotten(t *testing.T) {
	r := newRig(t, Options{}, map[string]int{"agents": http.StatusServiceUnavailable})
	r.until(func() bool { return r.counts["agents"] >= 2 })
	r.refuse("agents", 0)
	r.until(func() bool { clear(r.counts); return r.beat.Generation > 0 })
	r.refuse("heartbeat", http.StatusNotFound)
	r.until(func() bool { return r.counts["agents"] > 0 })
	r.stop()
	assert.NoError(t, <-r.done)
}

func TestStopsWhenRefusedOrRetiredWithoutDrainingItsSuccessor(t *testing.T) {
	for what, words := range map[string]string{"agents": "registering the agent", "heartbeat": "retired"} {
		r := newRig(t, Options{}, map[string]int{what: http.StatusConflict})
		assert.ErrorContains(t, <-r.done, words)
		assert.Zero(t, r.counts["drain"])
	}
}

func TestTheSDKLinksNoTemporalOrSQL(t *testing.T) {
	packages, err := exec.Command("go", "list", "-deps", ".", "../client").Output()
	require.NoError(t, err)
	assert.NotRegexp(t, `(?m)^(go\.temporal\.io/|database/sql$|github\.com/jackc/|modernc\.org/)`, string(packages))
}
