package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/a2a"
	"github.com/reachflow/reachflow/client"
)

// meter is an agent with one skill, "work", that notes when its calls come and how many overlap.
type meter struct {
	*httptest.Server
	mu        sync.Mutex
	arrivals  []time.Time
	now, most int
}

func newMeter(t testing.TB, contract string, takes time.Duration) *meter {
	m := &meter{}
	count := func(n int) {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.now += n; n > 0 {
			m.arrivals, m.most = append(m.arrivals, time.Now()), max(m.most, m.now)
		}
	}
	m.Server = httptest.NewServer(a2a.NewHandler(a2a.Agent{
		Name: "meter", Skills: []a2a.Skill{{ID: "work", Contract: json.RawMessage(contract)}},
		Handle: func(_ context.Context, message a2a.Message) (a2a.Task, error) {
			count(1)
			defer count(-1)
			time.Sleep(takes)
			return a2a.Task{Done: true, Data: message.Data}, nil
		},
	}))
	t.Cleanup(m.Close)
	return m
}

// flood makes calls from several runs at once, none of which may be retried.
func flood(c *cluster, runs int) {
	c.submit("flood", `steps: [{foreach: "${{ 1..10 }}", steps: [{call: work, retry: 1, with: {n: "${{ item }}"}}]}]`)
	var ids []string
	for range runs {
		ids = append(ids, c.trigger("flood", "{}"))
	}
	for _, id := range ids {
		c.output(id)
	}
}

func TestARateLimitHoldsOverAllProcesses(t *testing.T) {
	t.Parallel()
	c, agent := postgresCluster(t), newMeter(t, `{"rate_limit": 50}`, 0)
	c.addWorker()
	c.addWorker()
	c.register(agent.URL)
	second := api{t: t, address: freeAddress(t)}
	launch(t, c.program("server", second.address), second.address)
	began := time.Now()
	var direct sync.WaitGroup
	for i := range 10 {
		direct.Go(func() {
			for range 20 {
				status, answer := []api{c.api, second}[i%2].send("POST", "/skills/work/calls", "{}")
				assert.Equal(t, http.StatusOK, status, answer)
			}
		})
	}
	flood(c, 20)
	direct.Wait()
	// A slow machine can only make calls later, so this bound cannot fail by chance.
	last := slices.MaxFunc(agent.arrivals, time.Time.Compare)
	require.Len(t, agent.arrivals, 400)
	require.GreaterOrEqual(t, last.Sub(began), 399*time.Second/50)
	t.Logf("%.1f calls a second", 399/last.Sub(agent.arrivals[0]).Seconds())
}

func TestConcurrencyHoldsAtEachInstance(t *testing.T) {
	t.Parallel()
	c := postgresCluster(t)
	c.addWorker()
	c.addWorker()
	agents := []*meter{newMeter(t, `{"concurrency": 2}`, 50*time.Millisecond), newMeter(t, `{"concurrency": 2}`, 50*time.Millisecond)}
	for _, agent := range agents {
		c.register(agent.URL)
	}
	flood(c, 6)
	for _, agent := range agents {
		require.LessOrEqual(t, agent.most, 2)
	}
	require.Equal(t, 60, len(agents[0].arrivals)+len(agents[1].arrivals))
}

func TestAContractHoldsBothWays(t *testing.T) {
	t.Parallel()
	const terms = `"input": {"size": {"enum": ["small", "large"]}, "n": {"type": "integer", "default": 1}}, "output": {"n": {"maximum": 5}}, "cost": 0.5`
	d, strict := newDev(t), newMeter(t, `{`+terms+`}`, 0)
	d.register(strict.URL)
	answer := must[client.Answer](d.api, "POST", "/skills/work/calls", `{"with": {"size": "small", "private": 1}}`)
	require.JSONEq(t, `{"size": "small", "n": 1}`, string(answer.Output))
	require.InDelta(t, 0.5, answer.Usage.Cost, 0)

	status, said := d.send("POST", "/skills/work/calls", `{"with": {"size": "Large"}}`)
	require.Equal(t, http.StatusUnprocessableEntity, status)
	require.Contains(t, said, `did you mean \"large\"`)
	require.Len(t, strict.arrivals, 1)

	d.submit("big", `steps: [{call: work, with: {size: small, n: 9}, fallback: [{set: "${{ [error.type, error.output.n] }}"}]}]`)
	require.Equal(t, `["invalid_output",9]`, d.output(d.trigger("big", "{}")))

	d.register(newMeter(t, `{`+terms+`, "version": "v2", "validation": "warn"}`, 0).URL)
	answer = must[client.Answer](d.api, "POST", "/skills/work@v2/calls", `{"with": {"size": "Large", "private": 1}}`)
	require.JSONEq(t, `{"size": "Large", "n": 1, "private": 1}`, string(answer.Output))
	require.Len(t, answer.Warnings, 1)
}
