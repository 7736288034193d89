package api_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

func (e *engine) Answer(ctx context.Context, workflow string, a protocol.Answer) error {
	return e.onWorkflow(ctx, workflow, func() { e.answers = append(e.answers, a) })
}

func (h *harness) ask(run string, q protocol.Question) {
	q.Workflow = run
	require.NoError(h.t, h.store.SaveJournal(h.t.Context(), protocol.Journal{Run: ref(run), Questions: []protocol.Question{q}}))
}

func TestAQuestionTakesOneRightAnswer(t *testing.T) {
	h := newHarness(t)
	h.submit(greet)
	run, other := h.trigger().ID, h.trigger().ID
	form, err := plan.ShortForm(map[string]any{"seat": "string", "bags": map[string]any{"default": 1}}, true)
	require.NoError(t, err)
	h.ask(run, protocol.Question{ID: "q1", Path: "book", Text: "Which seat?", With: protocol.Value{Data: []byte(`["1A"]`)}, Form: form})
	h.ask(other, protocol.Question{ID: "q2", Text: "Why?"})
	assert.Len(t, everyPage[client.Question](h, "/questions?page_size=1"), 2)
	open := everyPage[client.Question](h, "/questions?run="+run)
	require.Len(t, open, 1)
	assert.Equal(t, run, open[0].Run)
	assert.JSONEq(t, `["1A"]`, string(open[0].With))

	assert.Equal(t, "body.seat", h.refused(http.StatusUnprocessableEntity, "POST /questions/q1/answer", `{"seat": 1}`).Errors[0].Location)
	h.refused(http.StatusUnprocessableEntity, "POST /questions/q2/answer", `null`)
	h.refused(http.StatusBadRequest, "POST /questions/q2/answer", ``)
	h.refused(http.StatusBadRequest, "POST /questions/q2/answer", `plain words`)
	h.refused(http.StatusNotFound, "POST /questions/q3/answer", `1`)
	h.engine.setDown(true)
	h.refused(http.StatusServiceUnavailable, "POST /questions/q1/answer", `{"seat": "1A"}`)
	h.engine.setDown(false)

	expect[any](h, http.StatusNoContent, "POST /questions/q1/answer", `{"seat": "1A"}`)
	h.refused(http.StatusConflict, "POST /questions/q1/answer", `{"seat": "1B"}`)
	assert.True(t, expect[client.Question](h, http.StatusOK, "GET /questions/q1", "").Closed)
	expect[any](h, http.StatusNoContent, "POST /questions/q2/answer", `"`+strings.Repeat("a", 1<<20)+`"`)
	assert.Empty(t, everyPage[client.Question](h, "/questions?"))
	h.engine.with(func() {
		require.Len(t, h.engine.answers, 2)
		assert.JSONEq(t, `{"seat": "1A", "bags": 1}`, string(h.engine.answers[0].Value.Data))
		assert.NotNil(t, h.engine.answers[1].Value.Handle, "a large answer stays out of the history")
	})
}

func TestARunShowsItsConversationUsageAndProgress(t *testing.T) {
	h := newHarness(t)
	h.submit(greet)
	const trigger = "POST /flows/greet/runs"
	in := func(conversation string) string {
		return `{"input": {"who": "Ada"}, "conversation": "` + conversation + `"}`
	}
	id := expect[client.Run](h, http.StatusAccepted, trigger, in("chat"), "Idempotency-Key", "k").ID
	h.refused(http.StatusUnprocessableEntity, trigger, in("other"), "Idempotency-Key", "k")
	h.refused(http.StatusUnprocessableEntity, trigger, in(strings.Repeat("a", 256)))
	h.engine.with(func() { assert.Equal(t, "chat", h.engine.started[id].Conversation) })

	usage := protocol.Usage{Calls: 1, InputTokens: 3, OutputTokens: 4, Cost: 0.5}
	require.NoError(t, h.store.NoteProgress(t.Context(), ref(id), "book", "travel", "searching"))
	h.ask(id, protocol.Question{ID: "q"})
	require.NoError(t, h.store.SaveJournal(t.Context(), protocol.Journal{Run: ref(id), Usage: &usage, Steps: []protocol.StepRecord{{
		Path: "book", Position: 1, Status: protocol.Succeeded, Usage: usage,
		Files: protocol.Value{Data: []byte(`{"url": "in"}`)}, OutputFiles: protocol.Value{Data: []byte(`[{"url": "out"}]`)},
	}}}))
	h.succeed(id, "1")

	run, step := h.run(id), everyPage[client.Step](h, "/runs/"+id+"/steps?")[0]
	assert.Equal(t, "chat", run.Conversation)
	assert.Equal(t, client.Usage{Calls: 1, InputTokens: 3, OutputTokens: 4, Tokens: 7, Cost: 0.5}, run.Usage)
	assert.Equal(t, run.Usage, step.Usage)
	assert.JSONEq(t, `{"url": "in"}`, string(step.Input.Files))
	assert.Equal(t, []client.File{{URL: "out"}}, step.Files)

	c, err := client.New(h.url, client.Options{})
	require.NoError(t, err)
	var types []string
	for e, err := range c.Events(t.Context(), id) {
		require.NoError(t, err)
		if types = append(types, e.Type); e.Type == "progress" {
			assert.Equal(t, &client.Progress{Path: "book", Agent: "travel", Text: "searching"}, e.Progress)
		}
	}
	assert.Equal(t, []string{"run", "progress", "question", "step", "question", "run"}, types)
}
