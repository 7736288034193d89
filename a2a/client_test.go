package a2a

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func serve(t *testing.T, h http.Handler) (*Client, Endpoint) {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	client := NewClient(ClientOptions{})
	t.Cleanup(client.Close)
	return client, Endpoint{URL: server.URL}
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func hangUp(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	panic(http.ErrAbortHandler)
}

// inTurn answers each request with the next handler, and the rest with the last.
func inTurn(count *atomic.Int32, handlers ...http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(count.Add(1)), len(handlers))-1](w, r)
	}
}

func failure(t *testing.T, err error, kind string) *Error {
	t.Helper()
	var e *Error
	require.ErrorAs(t, err, &e)
	require.Equal(t, kind, e.Type, e.Message)
	return e
}

func taskIn(state, status, rest string) string {
	return `{"id":"t","status":{"state":"TASK_STATE_` + state + `"` + status + `}` + rest + `}`
}

func sent(task string) string { return `{"result":{"task":` + task + `}}` }

const (
	saysWhy      = `,"message":{"parts":[{"text":"why"}]}`
	plainMessage = `{"result":{"message":{"parts":[{"text":"why"}]}}}`
)

func TestFindsTheAnswer(t *testing.T) {
	for name, body := range map[string]string{
		"message": plainMessage,
		"status":  sent(taskIn("COMPLETED", saysWhy+`,"timestamp":"2026-01-02T03:04:05"`, "")),
		"history": sent(taskIn("COMPLETED", "", `,"history":[{"role":"ROLE_AGENT","parts":[{"text":"why"}]},{"role":"ROLE_USER","parts":[{"text":"no"}]}]`)),
		"chunks":  sent(taskIn("COMPLETED", `,"message":{"parts":[{"text":"Done"}]}`, `,"artifacts":[{"parts":[{"text":"wh"},{"text":"y"},{"text":""}]}]`)),
	} {
		t.Run(name, func(t *testing.T) {
			client, at := serve(t, answering(200, body))
			task, err := client.Send(t.Context(), at, Message{})
			require.NoError(t, err)
			assert.True(t, task.Done)
			assert.Equal(t, "why", task.Text)
		})
	}
}

func TestClassifiesReplies(t *testing.T) {
	for _, c := range []struct {
		status           int
		body, kind, code string
	}{
		{503, "why", unreachable, "503"},
		{503, `{"error":{"code":-32603,"message":"why"}}`, unreachable, "503"},
		{429, "why", rateLimited, "429"},
		{401, "why", denied, "401"},
		{403, "why", denied, "403"},
		{500, "why", agentError, "500"},
		{502, "<html>why</html>", agentError, "502"},
		{400, `{"error":{"code":-32602,"message":"why"}}`, invalidInput, "400"},
		{200, `{"error":{"code":-32602,"message":"why"}}`, invalidInput, "-32602"},
		{200, `{"error":{"code":-32603,"message":"why"}}`, agentError, "-32603"},
		{200, "<html>why</html>", agentError, codeInvalidAnswer},
		{200, sent(taskIn("FAILED", saysWhy, "")), agentError, "failed"},
		{200, sent(taskIn("REJECTED", saysWhy, "")), agentError, "rejected"},
		{200, sent(taskIn("CANCELED", saysWhy, "")), agentError, "canceled"},
		{200, `{"result":{"why":`, agentError, codeInvalidAnswer},
		{200, `{"result":"why"}`, agentError, codeInvalidAnswer},
		{200, `{"error":"why"}`, agentError, "0"},
		{413, "why", tooLarge, "413"},
	} {
		t.Run(c.kind+" "+c.code, func(t *testing.T) {
			client, at := serve(t, answering(c.status, c.body))
			_, err := client.Send(t.Context(), at, Message{})
			e := failure(t, err, c.kind)
			assert.Equal(t, c.code, e.Code)
			assert.Contains(t, e.Message, "why")
			if c.status != 200 {
				assert.Equal(t, 7*time.Second, e.RetryAfter)
			}
		})
	}
}

func TestUnwrittenRequestIsUnreachable(t *testing.T) {
	client, _ := serve(t, nil)
	stopped := httptest.NewServer(nil)
	stopped.Close()
	untrusted := httptest.NewTLSServer(nil)
	defer untrusted.Close()
	for _, address := range []string{stopped.URL, untrusted.URL} {
		_, err := client.Send(t.Context(), Endpoint{URL: address}, Message{})
		assert.Contains(t, failure(t, err, unreachable).Message, "cannot reach")
	}
}

func TestWrittenRequestIsNeverRepeated(t *testing.T) {
	redirect := http.RedirectHandler("/again", http.StatusTemporaryRedirect).ServeHTTP
	cut := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "100")
		answering(200, "{")(w, r)
	}
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		kind    string
	}{"hang up": {hangUp, outcomeUnknown}, "cut": {cut, outcomeUnknown}, "redirect": {redirect, agentError}} {
		for version, http2 := range map[string]bool{"HTTP1": false, "HTTP2": true} {
			t.Run(name+" "+version, func(t *testing.T) {
				var count atomic.Int32
				server := httptest.NewUnstartedServer(inTurn(&count, answering(200, plainMessage), c.handler))
				server.EnableHTTP2 = http2
				server.StartTLS()
				defer server.Close()
				client, at := NewClient(ClientOptions{Transport: server.Client().Transport}), Endpoint{URL: server.URL}
				// net/http repeats requests only on a connection that it has used before.
				_, err := client.Send(t.Context(), at, Message{})
				require.NoError(t, err)
				_, err = client.Send(t.Context(), at, Message{})
				_ = failure(t, err, c.kind)
				assert.EqualValues(t, 2, count.Load())
			})
		}
	}
}

func TestEndlessAnswerIsTooLarge(t *testing.T) {
	client, at := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		chunk := []byte(strings.Repeat(" ", 1<<20))
		for range 80 {
			_, _ = w.Write(chunk)
		}
	}))
	_, err := client.Send(t.Context(), at, Message{})
	assert.Contains(t, failure(t, err, tooLarge).Message, "65 MiB")
}

func TestEndOfContextIsReturnedAsItIs(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	client, at := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		cancel()
		<-r.Context().Done()
	}))
	_, err := client.Send(ctx, at, Message{})
	assert.Equal(t, context.Canceled, err)
}

func TestFollowRidesOutAnOutage(t *testing.T) {
	client, at := serve(t, inTurn(new(atomic.Int32),
		answering(200, `{"result":`+taskIn("WORKING", "", "")+`}`), hangUp, http.NotFound,
		answering(200, `{"result":`+taskIn("COMPLETED", "", `,"artifacts":[{"parts":[{"data":[1]}]}]`)+`}`)))
	task, err := client.Follow(t.Context(), at, Task{ID: "t"}, nil)
	require.NoError(t, err)
	assert.Equal(t, Task{ID: "t", Done: true, Data: json.RawMessage("[1]")}, task)
}

func TestFollowNeverSaysTheWorkWasNotTaken(t *testing.T) {
	for _, status := range []int{429, 503} {
		client, at := serve(t, answering(status, ""))
		client.patience = 0
		task, err := client.Follow(t.Context(), at, Task{ID: "t"}, nil)
		_ = failure(t, err, outcomeUnknown)
		assert.Equal(t, "t", task.ID)
	}
}
