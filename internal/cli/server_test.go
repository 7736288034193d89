package cli_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/cli"
)

// reply is a canned answer. A status of 0 is 200.
type reply struct {
	status int
	body   string
}

// routes maps "METHOD /path?query", below the default namespace, to its answer.
type routes map[string]reply

type server struct {
	*httptest.Server
	mu     sync.Mutex
	bodies map[string]string
	header map[string]http.Header
}

// serve points REACHFLOW_SERVER at a server that fails the test on any request outside its routes.
func serve(t *testing.T, known routes) *server {
	s := &server{bodies: map[string]string{}, header: map[string]http.Header{}}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		route := r.Method + " " + strings.TrimPrefix(r.RequestURI, "/api/v1/namespaces/default")
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.bodies[route], s.header[route] = strings.TrimSpace(string(body)), r.Header
		s.mu.Unlock()
		answer, ok := known[route]
		if !ok {
			t.Errorf("unexpected request %s", route)
			answer.status = http.StatusTeapot
		}
		if strings.HasSuffix(route, "/events") {
			w.Header().Set("Content-Type", "text/event-stream")
		}
		w.WriteHeader(max(answer.status, http.StatusOK))
		_, _ = io.WriteString(w, answer.body)
	}))
	t.Cleanup(s.Close)
	t.Setenv("REACHFLOW_SERVER", s.URL)
	return s
}

func (s *server) got(route string) (body string, header http.Header) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bodies[route], s.header[route]
}

func events(data ...string) reply {
	return reply{body: "data: " + strings.Join(data, "\n\ndata: ") + "\n\n"}
}

type result struct {
	code           int
	stdout, stderr string
}

func reachflow(t *testing.T, args ...string) result {
	var stdout, stderr bytes.Buffer
	inv := cli.Invocation{Stdin: strings.NewReader(`{"from":"stdin"}`), Stdout: &stdout, Stderr: &stderr}
	code := inv.Execute(t.Context(), args)
	return result{code, stdout.String(), stderr.String()}
}

// inFolder works in a new folder that holds the given files.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
}
