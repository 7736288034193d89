package cli

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/internal/cli/screen"
)

func TestATerminalIsAskedOneQuestionAtATime(t *testing.T) {
	answers := make(chan string, 9)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			assert.NoError(t, screen.JSON(w, client.Question{ID: path.Base(r.URL.Path), Path: path.Base(r.URL.Path)}))
			return
		}
		body, _ := io.ReadAll(r.Body)
		answers <- path.Base(path.Dir(r.URL.Path)) + " " + strings.TrimSpace(string(body))
		w.WriteHeader(http.StatusNoContent)
	}))
	defer server.Close()
	c, err := client.New(server.URL, client.Options{})
	require.NoError(t, err)
	var shown strings.Builder
	inv := &Invocation{Stdin: strings.NewReader("\r\n{oops\n2\r\nhalf a li"), Stderr: &shown, Namespace: "team"}
	a := &asker{inv: inv, client: c, progress: screen.NewProgress(&shown), atTerminal: true}

	for _, id := range []string{"a", "b", "c", "d[0]"} {
		a.changed(t.Context(), client.Question{ID: id})
	}
	a.progress.Note(client.Progress{Path: "other", Agent: "kb", Text: "busy"})
	a.changed(t.Context(), client.Question{ID: "c", Closed: true})
	a.changed(t.Context(), client.Question{ID: "a", Closed: true})
	for line := range a.typed {
		a.answer(t.Context(), line)
	}
	a.inputEnded(t.Context())

	require.Len(t, answers, 1)
	assert.Equal(t, `b "2"`, <-answers)
	assert.Equal(t, `The flow asks, at step a:
> (no longer needed: it was answered elsewhere, or its step has ended)
The flow asks, at step b:
> > error: the answer is not JSON: line 1: invalid character 'o' looking for beginning of object key string
> The flow asks, at step d[0]:
> The flow asks, at step d[0]:
  Answer with: reachflow questions answer 'd[0]' 'YOUR ANSWER' --namespace team
  other  kb: busy
`, shown.String())
}
