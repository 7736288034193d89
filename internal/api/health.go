package api

import (
	"context"
	"net/http"
	"sync"
	"time"
)

const checkTimeout = 2 * time.Second

// Checks names what a process needs in order to do its work.
type Checks map[string]func(context.Context) error

type health struct {
	Status string            `json:"status"`
	Checks map[string]string `json:"checks,omitempty"`
}

// Route adds /healthz, which answers while the process lives, and /readyz, which runs the checks.
func (c Checks) Route(mux *http.ServeMux) {
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, "application/json", health{Status: "ok"})
	})
	mux.HandleFunc("GET /readyz", c.ready)
}

func (c Checks) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), checkTimeout)
	defer cancel()
	status, answer := http.StatusOK, health{Status: "ok", Checks: map[string]string{}}
	var mu sync.Mutex
	var all sync.WaitGroup
	for name, check := range c {
		all.Go(func() {
			err := check(ctx)
			mu.Lock()
			defer mu.Unlock()
			answer.Checks[name] = "ok"
			if err != nil {
				status, answer.Status, answer.Checks[name] = http.StatusServiceUnavailable, "unavailable", err.Error()
			}
		})
	}
	all.Wait()
	writeJSON(w, status, "application/json", answer)
}
