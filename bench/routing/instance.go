package main

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/reachflow/reachflow/a2a"
)

// fault is what is wrong with an instance.
type fault string

const (
	sound   fault = ""
	killed  fault = "is killed"
	hanging fault = "hangs"
	flaky   fault = "fails half"
	slow    fault = "is 10x slower"
)

const (
	skill     = "work"
	usualTime = 50 * time.Millisecond
)

// instance is an A2A agent on loopback. Unless it is killed, it serves its card and sends heartbeats.
type instance struct {
	*httptest.Server
	fault atomic.Value
	// generation rises when it comes back from being killed.
	generation atomic.Int64
}

func startInstance() *instance {
	i := &instance{}
	i.fault.Store(sound)
	agent := a2a.NewHandler(a2a.Agent{Name: "bench", Skills: []a2a.Skill{{ID: skill}}, Handle: i.work})
	// A killed instance drops its connections but keeps its port, which no other program may take.
	i.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if i.is(killed) {
			panic(http.ErrAbortHandler)
		}
		agent.ServeHTTP(w, r)
	}))
	return i
}

func (i *instance) is(f fault) bool { return i.fault.Load() == f }

func (i *instance) set(f fault) {
	if i.fault.Swap(f) == killed {
		i.generation.Add(1)
	}
	if f == killed {
		i.CloseClientConnections()
	}
}

func (i *instance) work(ctx context.Context, _ a2a.Message) (a2a.Task, error) {
	// Times are log-normal: one call in 20 takes over one and a half times the usual.
	took := time.Duration(float64(usualTime) * math.Exp(rand.NormFloat64()/4))
	switch {
	case i.is(hanging):
		// The call is lost for good, even if the instance recovers.
		took = 2 * callTimeout
	case i.is(slow):
		took *= 10
	}
	fails := i.is(flaky) && rand.IntN(2) == 0
	select {
	case <-time.After(took):
	case <-ctx.Done():
		return a2a.Task{}, ctx.Err()
	}
	if fails {
		return a2a.Task{}, errors.New("out of order")
	}
	return a2a.Task{Done: true, Text: "done"}, nil
}
