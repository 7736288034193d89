package api_test

import (
	"encoding/json"
	"fmt"
	"iter"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmaxmax/go-sse"

	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

func step(position int, status protocol.Status) protocol.StepRecord {
	return protocol.StepRecord{
		Path: fmt.Sprint("step-", position), Kind: plan.KindCall, Position: position, Revision: 1, Status: status, StartedAt: time.Now(),
	}
}

// events returns a function that reads a stream's next event, as "type status", or "" at its end.
func events(t *testing.T, resp *http.Response) func() (id, what string) {
	require.Equal(t, "text/event-stream", resp.Header.Get("Content-Type"))
	next, stop := iter.Pull2(sse.Read(resp.Body, nil))
	t.Cleanup(stop)
	return func() (string, string) {
		message, err, more := next()
		if !more {
			return "", ""
		}
		require.NoError(t, err)
		var e client.Event
		require.NoError(t, json.Unmarshal([]byte(message.Data), &e))
		assert.Equal(t, []string{fmt.Sprint(e.ID), e.Type}, []string{message.LastEventID, message.Type})
		return message.LastEventID, e.Type + " " + e.Status
	}
}

func TestEventsArriveLiveAndResume(t *testing.T) {
	h := newHarness(t)
	h.submit(greet)
	id := h.trigger().ID
	route := "GET /runs/" + id + "/events"
	next := events(t, h.send(route, "", "Accept", "text/event-stream"))
	expectNext := func(want string) string {
		id, what := next()
		require.Equal(t, want, what)
		return id
	}
	expectNext("run running")
	h.record(id, step(1, protocol.Succeeded))
	middle := expectNext("step succeeded")
	h.succeed(id, "1")
	last := expectNext("run succeeded")
	expectNext("")

	next = events(t, h.send(route, "", "Last-Event-ID", middle))
	expectNext("run succeeded")
	expectNext("")
	expect[any](h, 204, route, "", "Last-Event-ID", last)
	h.refused(422, route, "", "Last-Event-ID", "first")
	h.refused(404, "GET /runs/nothing/events", "", "Accept", "text/event-stream")
}

func TestALongRunStreamsEveryEvent(t *testing.T) {
	h := newHarness(t)
	h.submit(greet)
	id := h.trigger().ID
	var steps []protocol.StepRecord
	for i := range 600 {
		steps = append(steps, step(i+1, protocol.Succeeded))
	}
	h.record(id, steps...)
	h.succeed(id, "1")
	next, count := events(t, h.send("GET /runs/"+id+"/events", "")), 0
	for id, _ := next(); id != ""; id, _ = next() {
		count++
	}
	assert.Equal(t, 602, count)
	assert.Len(t, everyPage[client.Step](h, "/runs/"+id+"/steps?"), 600)
}

func TestAStoppingServerEndsStreamsAndWaits(t *testing.T) {
	h := newHarness(t)
	h.submit(greet)
	next := events(t, h.send("GET /runs/"+h.trigger().ID+"/events", ""))
	next()
	h.stop()
	_, what := next()
	assert.Empty(t, what)
	assert.Equal(t, "running", expect[client.Run](h, 202, "POST /flows/greet/runs?wait=1h", ada).Status)
}

func TestStepsShowTheirValuesAndAttempts(t *testing.T) {
	h := newHarness(t)
	h.submit(greet)
	id := h.trigger().ID
	large, err := h.values.Keep(t.Context(), "default", []byte(`"`+strings.Repeat("x", 16<<20)+`"`))
	require.NoError(t, err)
	first := step(1, protocol.Succeeded)
	first.With, first.Text, first.Output = protocol.Value{Data: []byte(`{"a":1}`)}, protocol.Value{Data: []byte(`"hi"`)}, large
	first.Attempts = []protocol.Attempt{{Number: 1, Agent: "kb", Error: plan.Errorf(plan.Unreachable, "refused")}}
	h.record(id, first, step(2, protocol.Running))

	page := expect[client.Page[client.Step]](h, 200, "GET /runs/"+id+"/steps", "")
	require.Len(t, page.Items, 1, "a large value ends the page")
	assert.Equal(t, &client.Call{With: []byte(`{"a":1}`), Text: "hi"}, page.Items[0].Input)
	assert.Equal(t, large.Size(), len(page.Items[0].Output))
	assert.Equal(t, "unreachable", page.Items[0].Attempts[0].Error.Type)
	rest := expect[client.Page[client.Step]](h, 200, "GET /runs/"+id+"/steps?page_token="+page.NextPageToken, "")
	assert.Equal(t, "step-2", rest.Items[0].Path)
	h.refused(422, "GET /runs?page_token="+page.NextPageToken, "")
	h.refused(404, "GET /runs/nothing/steps", "")
}
