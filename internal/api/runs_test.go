package api_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/protocol"
)

func TestATriggerStartsAWorkflow(t *testing.T) {
	h := newHarness(t)
	h.submit(greet)
	run := expect[client.Run](h, 202, "POST /flows/greet/runs", "\ufeff"+ada)
	assert.Equal(t, "running", run.Status)
	assert.Equal(t, "/workflows/"+run.ID, run.TemporalURL)
	assert.JSONEq(t, `{"who": "Ada", "times": 1}`, string(run.Input))
	h.engine.with(func() {
		start := h.engine.started[run.ID]
		assert.Equal(t, ref(run.ID), start.Run)
		assert.Equal(t, "greet", start.Plan.Name)
		assert.Equal(t, run.Input, start.Input.Data)
	})
	location := h.send("POST /flows/greet/runs", ada).Header.Get("Location")
	expect[client.Run](h, 200, "GET ^"+location, "")
	h.refused(404, "GET ^/api/v1/namespaces/other/runs/"+run.ID, "")
}

func TestInputArrivesWhole(t *testing.T) {
	h := newHarness(t)
	h.submit("reachflow: 1\nname: any\nsteps:\n  - set: 1\n")
	assert.Equal(t, "{}", string(expect[client.Run](h, 202, "POST /flows/any/runs", "").Input))
	h.refused(422, "POST /flows/any/runs", `{"input": [1]}`)

	input := `{"id":123456789012345678901234567890,"text":"` + strings.Repeat("<é>", protocol.InlineLimit) + `"}`
	run := expect[client.Run](h, 202, "POST /flows/any/runs", `{"input": `+input+`}`)
	assert.True(t, input == string(h.run(run.ID).Input))
	h.engine.with(func() { assert.NotNil(t, h.engine.started[run.ID].Input.Handle) })
	assert.Empty(t, h.runs("")[0].Input, "a list leaves out a large value")
}

func TestAWrongTriggerNamesTheFieldAndStartsNothing(t *testing.T) {
	h := newHarness(t)
	h.submit(greet)
	for body, want := range map[string]string{
		``:                                      "input.who",
		`{"input": {"who": 1}}`:                 "input.who",
		`{"input": {"who": "a", "time": 2}}`:    `"times"`,
		`{"inputs": {}}`:                        `did you mean "input"?`,
		`{"who": "a"}`:                          "the body takes callback_url, conversation, input, version",
		`{"input": {"who": "a"}, "version": 0}`: "version",
		`[]`:                                    "expected object",
	} {
		p := h.refused(422, "POST /flows/greet/runs", body)
		assert.Contains(t, p.Detail, want, body)
		assert.NotEmpty(t, p.Errors, body)
	}
	assert.Contains(t, h.refused(400, "POST /flows/greet/runs", `{"input":`).Detail, "JSON")
	assert.Contains(t, h.refused(400, "POST /flows/greet/runs", "{\"input\": {\"who\": \"\xe9\"}}").Detail, "UTF-8")
	h.refused(400, "POST /flows/greet/runs", `{"input":`+strings.Repeat("[", 100_000))
	for _, wait := range []string{"soon", "30", "-1s", "2h"} {
		assert.Contains(t, h.refused(422, "POST /flows/greet/runs?wait="+wait, ada).Detail, "query.wait")
	}
	h.refused(422, "POST /flows/greet/runs", ada, "Idempotency-Key", strings.Repeat("k", 256))
	assert.Zero(t, h.engine.starts())
	assert.Empty(t, h.runs(""))
}

func TestAnIdempotencyKeyGivesOneRun(t *testing.T) {
	h := newHarness(t)
	h.submit(greet)
	var repeats sync.WaitGroup
	for range 8 {
		repeats.Go(func() { h.trigger("Idempotency-Key", "k") })
	}
	repeats.Wait()
	require.Len(t, h.runs(""), 1)
	assert.Equal(t, 1, h.engine.starts())

	same := expect[client.Run](h, 202, "POST /flows/greet/runs", `{ "input":{"who":"\u0041da"} }`, "Idempotency-Key", "k")
	assert.Equal(t, h.runs("")[0].ID, same.ID)
	assert.Contains(t, h.refused(422, "POST /flows/greet/runs", `{"input": {"who": "Bo"}}`, "Idempotency-Key", "k").Detail, "another body")
}

func TestWait(t *testing.T) {
	h := newHarness(t)
	h.submit(greet)
	assert.Equal(t, "running", expect[client.Run](h, 202, "POST /flows/greet/runs?wait=1ms", ada).Status)

	var workflow sync.WaitGroup
	defer workflow.Wait()
	h.engine.with(func() {
		h.engine.onStart = func(s protocol.Start) error {
			workflow.Go(func() { h.begin(s.Run.ID); h.succeed(s.Run.ID, `"hello Ada"`) })
			return nil
		}
	})
	run := expect[client.Run](h, 200, "POST /flows/greet/runs?wait", ada)
	assert.Equal(t, `"hello Ada"`, string(run.Output))
	assert.Equal(t, "succeeded", expect[client.Run](h, 200, "GET /runs/"+h.trigger().ID+"?wait=1m", "").Status)
}

func TestRunsAreListedNewestFirst(t *testing.T) {
	h := newHarness(t)
	h.submit(greet)
	first, second, third := h.trigger().ID, h.trigger().ID, h.trigger().ID
	h.succeed(second, "1")
	for query, want := range map[string][]string{
		"page_size=2":                {third, second, first},
		"page_size=1&status=running": {third, first},
		"flow=greet&older_than=0s":   {third, second, first},
		"flow=other":                 nil,
		"older_than=1d":              nil,
	} {
		var ids []string
		for _, run := range h.runs(query) {
			ids = append(ids, run.ID)
		}
		assert.Equal(t, want, ids, query)
	}
}

func TestCancel(t *testing.T) {
	h := newHarness(t)
	h.submit(greet)
	cancel := func(id string) string { return fmt.Sprintf("POST /runs/%s/cancel", id) }

	underWay := h.trigger().ID
	h.begin(underWay)
	assert.Equal(t, "running", expect[client.Run](h, 202, cancel(underWay), "").Status)
	h.engine.with(func() { assert.True(t, h.engine.canceled[underWay]) })
	forced := expect[client.Run](h, 200, cancel(underWay)+"?force=true", "")
	assert.Equal(t, "canceled", forced.Error.Type)
	h.engine.with(func() { assert.NotNil(t, h.engine.endings[underWay]) })
	assert.Equal(t, "canceled", expect[client.Run](h, 200, cancel(underWay), "").Status)

	assert.Equal(t, "canceled", expect[client.Run](h, 200, cancel(h.trigger().ID), "").Status, "no worker has taken it")

	done := h.trigger().ID
	h.succeed(done, "1")
	assert.Contains(t, h.refused(409, cancel(done), "").Detail, "already succeeded")
	h.refused(404, cancel("nothing"), "")
}

func TestWithTemporalDown(t *testing.T) {
	h := newHarness(t)
	h.submit(greet)
	open := h.trigger().ID
	h.engine.setDown(true)

	assert.Contains(t, h.refused(503, "POST /flows/greet/runs", ada).Detail, "no run was started")
	assert.Len(t, h.runs(""), 1)
	assert.Equal(t, "1", h.send("POST /runs/"+open+"/cancel", "").Header.Get("Retry-After"))
	for range 2 {
		assert.Contains(t, h.refused(503, "POST /flows/greet/runs", ada, "Idempotency-Key", "k").Detail, "is stored")
	}
	assert.Contains(t, expect[map[string]any](h, 503, "GET ^/readyz", "")["checks"], "temporal")
	expect[any](h, 200, "GET ^/healthz", "")

	h.engine.setDown(false)
	expect[any](h, 200, "GET ^/readyz", "")
	h.trigger("Idempotency-Key", "k")
	assert.Len(t, h.runs("status=running"), 2)
	assert.Equal(t, 2, h.engine.starts())
}

func TestAStartWhoseAnswerIsLostStandsIfItHasBegun(t *testing.T) {
	h := newHarness(t)
	h.submit(greet)
	h.engine.with(func() {
		h.engine.onStart = func(s protocol.Start) error {
			h.begin(s.Run.ID)
			return fault.Unavailable.Errorf("no answer")
		}
	})
	assert.Equal(t, "running", h.run(h.trigger().ID).Status)
}

func TestReconcile(t *testing.T) {
	h := newHarness(t)
	h.submit(greet)
	healthy, terminated, lost := h.trigger().ID, h.trigger().ID, h.trigger().ID
	h.begin(lost)
	require.NoError(t, h.engine.Terminate(t.Context(), terminated, ""))
	h.engine.with(func() { delete(h.engine.started, lost) })
	h.engine.setDown(true)
	h.refused(503, "POST /flows/greet/runs", ada, "Idempotency-Key", "k")
	orphan := h.runs("")[0].ID
	reconcile := func(age time.Duration) error {
		_, err := h.service.Reconcile(t.Context(), "", time.Now().Add(-age))
		return err
	}

	require.ErrorIs(t, reconcile(0), fault.Unavailable)
	h.engine.setDown(false)
	require.NoError(t, reconcile(time.Hour))
	assert.Len(t, h.runs("status=running"), 4, "an outage closes nothing, and new runs are left alone")

	require.NoError(t, reconcile(0))
	assert.Equal(t, "running", h.run(healthy).Status)
	assert.Equal(t, "canceled", h.run(terminated).Status)
	assert.Equal(t, "outcome_unknown", h.run(lost).Error.Type)
	h.engine.with(func() { assert.Contains(t, h.engine.started, orphan) })
}
