package client_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/a2a"
	"github.com/reachflow/reachflow/client"
)

func TestCallPassesTheCallTokenOn(t *testing.T) {
	var tokens []string
	c, _ := serve(t, client.Options{}, func(w http.ResponseWriter, r *http.Request) {
		tokens = append(tokens, r.Header.Values("Reachflow-Call-Token")...)
		_, _ = w.Write([]byte("{}"))
	})
	for _, ctx := range []context.Context{t.Context(), client.WithCallToken(t.Context(), "given")} {
		_, err := c.Call(ctx, "check_stock", client.Call{})
		require.NoError(t, err)
	}
	assert.Equal(t, []string{"given"}, tokens)
}

func TestSendPassesTheCallTokenOn(t *testing.T) {
	gateway := a2a.NewHandler(a2a.Agent{Handle: func(_ context.Context, m a2a.Message) (a2a.Task, error) {
		return a2a.Task{Text: m.CallToken}, nil
	}})
	c, _ := serve(t, client.Options{Namespace: "shop", Token: "key"}, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/a2a/shop/skills/check_stock@v2", r.URL.Path)
		assert.Equal(t, "Bearer key", r.Header.Get("Authorization"))
		gateway.ServeHTTP(w, r)
	})
	task, err := c.Send(client.WithCallToken(t.Context(), "given"), "check_stock@v2", a2a.Message{Text: "MUG-1"})
	require.NoError(t, err)
	assert.Equal(t, "given", task.Text)
}
