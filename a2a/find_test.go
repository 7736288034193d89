package a2a

import (
	"context"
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

func TestFindsMessagesAndRepliesOnAServedAgent(t *testing.T) {
	file := File{Name: "a.txt", MediaType: "text/plain", Bytes: []byte("a")}
	client, at := serve(t, agentThat(func(_ context.Context, m Message) (Task, error) {
		if m.Answers != "colour" {
			return Task{Question: &Question{ID: "colour", Text: "Which?"}, Usage: Usage{Cost: 1}}, nil
		}
		return Task{Text: m.Skill + " " + m.Text, Files: []File{file}}, nil
	}))
	m := Message{ID: "m", Findable: true}
	asked, err := complete(t.Context(), client, at, m)
	require.NoError(t, err)
	task, found, err := client.Find(t.Context(), at, m, time.Now())
	require.NoError(t, err)
	require.True(t, found)
	assert.Equal(t, asked, task)

	reply := Message{ID: "r", Text: "red", TaskID: task.ID, Answers: task.Question.ID}
	_, found, err = client.Find(t.Context(), at, reply, time.Now())
	require.NoError(t, err)
	assert.False(t, found)
	_, err = complete(t.Context(), client, at, reply)
	require.NoError(t, err)
	task, found, err = client.Find(t.Context(), at, reply, time.Now())
	require.NoError(t, err)
	assert.True(t, found)
	assert.Equal(t, "echo red", task.Text)
	assert.Equal(t, []File{file}, task.Files)
	assert.Equal(t, Usage{Cost: 1}, task.Usage)
	_, err = client.Send(t.Context(), at, reply)
	assert.ErrorContains(t, err, "not waiting")
}

func TestFindTrustsNoFilterAndTurnsPages(t *testing.T) {
	client, at := serve(t, inTurn(new(atomic.Int32),
		taskResult(`{"tasks":[{"id":"other","contextId":"other"}]}`),
		taskResult(`{"tasks":null,"nextPageToken":"2"}`),
		taskResult(`{"tasks":[{"id":"mine","history":[{"messageId":"m"}]}]}`),
		finished))
	task, found, err := client.Find(t.Context(), at, Message{ID: "m", Findable: true}, time.Now())
	require.NoError(t, err)
	assert.True(t, found)
	assert.Equal(t, "mine", task.ID)
}

func TestFindTellsAnOutageFromARefusal(t *testing.T) {
	client, at := serve(t, inTurn(new(atomic.Int32), hangUp, answering(403, "")))
	_, _, err := client.Find(t.Context(), at, Message{ID: "m"}, time.Now())
	_ = failure(t, err, unreachable)
	_, found, err := client.Find(t.Context(), at, Message{ID: "m"}, time.Now())
	require.NoError(t, err)
	assert.False(t, found)
}

func TestResendsOnlyIfTheContextWasRefused(t *testing.T) {
	for refusal, resent := range map[string]bool{
		`{"code":-32602,"message":"unknown contextId"}`:         true,
		`{"code":-32602,"message":"amount is missing"}`:         false,
		`{"code":-32603,"message":"context deadline exceeded"}`: false,
	} {
		client, at := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "contextId") {
				answering(200, `{"error":`+refusal+`}`)(w, r)
			} else {
				answering(200, plainMessage)(w, r)
			}
		}))
		_, err := client.Send(t.Context(), at, Message{Findable: true})
		assert.Equal(t, resent, err == nil, refusal)
	}
}

func TestReadsNotifications(t *testing.T) {
	for body, want := range map[string]bool{
		statusEvent("WORKING", ""): false, chunk("a", ""): false, `{"kind":"task","status":{"state":"working"}}`: false,
		statusEvent("COMPLETED", ""): true, `{"kind":"task","status":{"state":"input-required"}}`: true, "<html>": true, "": true,
	} {
		for header, value := range map[string]string{"A2A-Notification-Token": "k", "X-A2A-Notification-Token": "k", "Authorization": "bearer k"} {
			r := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
			r.Header.Set(header, value)
			token, worthALook := ReadNotification(r)
			assert.Equal(t, "k", token)
			assert.Equal(t, want, worthALook, body)
		}
	}
}

func TestDoesNotSendAgainAfterACrashThatMentionsAContext(t *testing.T) {
	var count atomic.Int32
	client, at := serve(t, inTurn(&count, answering(200, `{"error":{"code":-32603,"message":"saving: task not found: context canceled"}}`)))
	_, err := client.Send(t.Context(), at, Message{Findable: true})
	_ = failure(t, err, agentError)
	assert.EqualValues(t, 1, count.Load())
}
