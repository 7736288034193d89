package a2a

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// streaming sends events, and then does what then does, if anything.
func streaming(then http.HandlerFunc, events ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
		for _, event := range events {
			_, _ = io.WriteString(w, ": ping\r\n\r\ndata: {\"result\":"+event+"}\r\n\r\n")
		}
		_ = http.NewResponseController(w).Flush()
		if then != nil {
			then(w, r)
		}
	}
}

func stayOpen(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func streamer(t *testing.T, handlers ...http.HandlerFunc) (*Client, Endpoint) {
	client, at := serve(t, inTurn(new(atomic.Int32), handlers...))
	at.Streaming, client.quiet = true, time.Hour
	return client, at
}

func statusEvent(state, rest string) string {
	return `{"statusUpdate":{"taskId":"t","status":{"state":"TASK_STATE_` + state + `"` + rest + `}}}`
}

func chunk(text, rest string) string {
	return `{"artifactUpdate":{"taskId":"t","artifact":{"artifactId":"a","parts":[{"text":"` + text + `"}]}` + rest + `}}`
}

const appended = `,"append":true`

var (
	begun    = `{"task":` + taskIn("WORKING", "", "") + `}`
	finished = taskResult(taskIn("COMPLETED", saysWhy, ""))
)

func TestChunksMakeTheAnswer(t *testing.T) {
	for name, chunks := range map[string][]string{
		"appended to nothing": {chunk("wh", appended), chunk("y", appended)},
		"an empty last one":   {begun, chunk("why", ""), chunk("", `,"lastChunk":true`)},
		"one with no parts":   {begun, chunk("why", ""), `{"artifactUpdate":{"artifact":{"artifactId":"a"},"append":true}}`},
		"replaced":            {begun, chunk("draft", ""), chunk("why", "")},
	} {
		t.Run(name, func(t *testing.T) {
			client, at := streamer(t, streaming(stayOpen, append(chunks, statusEvent("COMPLETED", ""))...), noSuchTask)
			task, err := complete(t.Context(), client, at, Message{})
			require.NoError(t, err)
			assert.Equal(t, Task{ID: "t", Done: true, Text: "why"}, task)
		})
	}
}

func TestAsksGetTaskWhenAStreamFallsShort(t *testing.T) {
	for name, stream := range map[string]http.HandlerFunc{
		"ends silently":   streaming(nil, begun),
		"is cut":          streaming(hangUp, begun, chunk("w", "")),
		"is broken":       streaming(stayOpen, begun, `{"sta`),
		"has no answer":   streaming(stayOpen, begun, statusEvent("COMPLETED", "")),
		"is not a stream": answering(200, sent(taskIn("WORKING", "", ""))),
	} {
		t.Run(name, func(t *testing.T) {
			client, at := streamer(t, stream, finished)
			task, err := complete(t.Context(), client, at, Message{})
			require.NoError(t, err)
			assert.Equal(t, "why", task.Text)
		})
	}
}

func TestProgressIsNotTakenForTheAnswer(t *testing.T) {
	progress := statusEvent("WORKING", `,"message":{"role":"ROLE_AGENT","parts":[{"text":"thinking"}]}`)
	client, at := streamer(t, streaming(nil, progress, statusEvent("COMPLETED", "")), hangUp, finished)
	task, err := complete(t.Context(), client, at, Message{})
	require.NoError(t, err)
	assert.Equal(t, "why", task.Text)
}

func TestStreamThatStaysOpenOnAQuestion(t *testing.T) {
	client, at := streamer(t, streaming(stayOpen, begun, statusEvent("INPUT_REQUIRED", "")), taskResult(taskIn("INPUT_REQUIRED", saysWhy, "")))
	task, err := complete(t.Context(), client, at, Message{})
	require.NoError(t, err)
	require.NotNil(t, task.Question)
	assert.Equal(t, "why", task.Question.Text)
}

func TestPollsBehindAQuietStream(t *testing.T) {
	client, at := streamer(t, streaming(stayOpen, begun), noSuchTask, finished)
	client.quiet = time.Millisecond
	task, err := complete(t.Context(), client, at, Message{})
	require.NoError(t, err)
	assert.Equal(t, "why", task.Text)
}

func TestFallsBackWhenTheStreamIsRefused(t *testing.T) {
	client, at := streamer(t, answering(200, `{"error":{"code":-32004,"message":"no streams"}}`), answering(200, plainMessage))
	task, err := client.Send(t.Context(), at, Message{})
	require.NoError(t, err)
	assert.Equal(t, "why", task.Text)
}

func TestStreamThatNamesNoTaskIsNotRepeated(t *testing.T) {
	for _, then := range []http.HandlerFunc{nil, hangUp} {
		client, at := streamer(t, streaming(then), answering(200, plainMessage))
		_, err := client.Send(t.Context(), at, Message{})
		_ = failure(t, err, outcomeUnknown)
	}
}

func TestTricklingStreamEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	client, at := streamer(t, streaming(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "data: {")
		cancel()
		stayOpen(w, r)
	}))
	_, err := client.Send(ctx, at, Message{})
	assert.Equal(t, context.Canceled, err)
}

func TestEndlessStreamIsTooLarge(t *testing.T) {
	mebibyte := strings.Repeat("x", 1<<20)
	for name, piece := range map[string]string{"one event": mebibyte, "many": `{"result":` + chunk(mebibyte, appended) + "}\n\ndata: "} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client, at := streamer(t, streaming(func(w http.ResponseWriter, _ *http.Request) {
				for _, err := io.WriteString(w, "data: "); err == nil; {
					_, err = io.WriteString(w, piece)
				}
			}, begun), finished)
			_, err := complete(t.Context(), client, at, Message{})
			_ = failure(t, err, tooLarge)
		})
	}
}
