package client_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/client"
)

func serve(t *testing.T, o client.Options, handler http.HandlerFunc) (*client.Client, *httptest.Server) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c, err := client.New(server.URL+"/", o)
	require.NoError(t, err)
	return c, server
}

func emit(w http.ResponseWriter, id int, kind, status string) {
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w, ": ping\n\nid: %d\nevent: %s\ndata: {\"id\":%[1]d,\"type\":%[2]q,\"status\":%q}\n\n", id, kind, status)
	w.(http.Flusher).Flush()
}

func follow(ctx context.Context, c *client.Client) (ids []int64, err error) {
	for e, err := range c.Events(ctx, "r") {
		if err != nil {
			return ids, err
		}
		ids = append(ids, e.ID)
	}
	return ids, nil
}

func TestWrongSettingsAreRefused(t *testing.T) {
	_, err := client.New("localhost:7800", client.Options{})
	assert.ErrorContains(t, err, "http://")
	_, err = client.New("http://127.0.0.1:7800", client.Options{Namespace: "A/b"})
	assert.ErrorContains(t, err, "not a namespace")
}

func TestANameStaysOneSegment(t *testing.T) {
	c, _ := serve(t, client.Options{Namespace: "team", Token: "t\n"}, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/api/v1/namespaces/team/agents/a%2Fb%3Fc", r.RequestURI)
		assert.Equal(t, "Bearer t", r.Header.Get("Authorization"))
		w.WriteHeader(http.StatusNoContent)
	})
	require.NoError(t, c.RemoveAgent(t.Context(), "a/b?c"))
	assert.ErrorContains(t, c.RemoveAgent(t.Context(), ".."), "not a name")
}

func TestAnAnswerThatIsNotOursIsStillAProblem(t *testing.T) {
	c, server := serve(t, client.Options{}, http.NotFound)
	_, err := c.Run(t.Context(), "r")
	var p *client.Problem
	require.ErrorAs(t, err, &p)
	assert.Equal(t, http.StatusNotFound, p.Status)
	assert.ErrorContains(t, err, "is it a Reachflow server?")

	server.Close()
	_, err = c.Run(t.Context(), "r")
	assert.ErrorIs(t, err, client.ErrUnreachable)
}

func TestEventsResumeAfterEachKindOfBreak(t *testing.T) {
	var connections atomic.Int32
	c, _ := serve(t, client.Options{}, func(w http.ResponseWriter, r *http.Request) {
		n := connections.Add(1)
		assert.Equal(t, []string{"", "1", "1", "2"}[n-1], r.Header.Get("Last-Event-ID"))
		switch n {
		case 1:
			emit(w, 1, "run", "running")
			_, _ = fmt.Fprint(w, "id: 2\ndata: {\"id\":")
			w.(http.Flusher).Flush()
			panic(http.ErrAbortHandler)
		case 2:
			w.WriteHeader(http.StatusServiceUnavailable)
		case 3:
			emit(w, 2, "step", "succeeded")
		default:
			emit(w, 3, "run", "succeeded")
		}
	})
	ids, err := follow(t.Context(), c)
	require.NoError(t, err)
	assert.Equal(t, []int64{1, 2, 3}, ids)
}

func TestEventsGiveUpOnAServerThatStaysDown(t *testing.T) {
	c, _ := serve(t, client.Options{ResumeFor: time.Millisecond}, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Last-Event-ID") == "" {
			emit(w, 1, "run", "running")
		}
		panic(http.ErrAbortHandler)
	})
	ids, err := follow(t.Context(), c)
	assert.ErrorIs(t, err, client.ErrUnreachable)
	assert.Equal(t, []int64{1}, ids)
}

func TestAnEventThatCannotBeReadIsNotAskedForAgain(t *testing.T) {
	c, _ := serve(t, client.Options{}, func(w http.ResponseWriter, _ *http.Request) {
		emit(w, 1, "run", "running")
		_, _ = fmt.Fprint(w, "data: <html>\n\n")
	})
	ids, err := follow(t.Context(), c)
	assert.ErrorContains(t, err, "reading the events of run r")
	assert.Equal(t, []int64{1}, ids)
}

func TestEventsEndWithTheirContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c, _ := serve(t, client.Options{}, func(w http.ResponseWriter, r *http.Request) {
		emit(w, 1, "run", "running")
		cancel()
		<-r.Context().Done()
	})
	_, err := follow(ctx, c)
	assert.ErrorIs(t, err, context.Canceled)
	assert.NotErrorIs(t, err, client.ErrUnreachable)
}
