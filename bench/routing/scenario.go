package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/reachflow/reachflow/a2a"
)

// A scenario's moments, from its start. The fault begins halfway between two checks.
const (
	faultAt   = 7500 * time.Millisecond
	faultTime = 30 * time.Second
	recoverAt = faultAt + faultTime
)

// The targets.
const (
	leastSuccess = 0.999
	leaveWithin  = 5 * time.Second
	mostShare    = 0.05
	backWithin   = time.Minute
	// An instance is back once it has had backShare of the calls, of a fair third, for backWindow.
	backShare  = 0.28
	backWindow = 3 * time.Second
)

// scenario is one fault under one router.
type scenario struct {
	fault  fault
	router string
	open   func(context.Context, *a2a.Client, []*instance) (router, error)
	// judged tells that the router must meet the targets.
	judged bool

	start     time.Time
	bad       *instance
	transport http.RoundTripper
	back      time.Duration

	mu    sync.Mutex
	calls []call
	runs  []ending
}

type call struct {
	at    time.Duration
	toBad bool
}

type ending struct {
	began, took time.Duration
	ok          bool
}

// RoundTrip counts each message as it leaves, whatever the router. Polls of a task have no message.
func (s *scenario) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method != http.MethodPost {
		return s.transport.RoundTrip(r)
	}
	body, err := io.ReadAll(r.Body)
	if err = errors.Join(err, r.Body.Close()); err != nil {
		return nil, err
	}
	r = r.Clone(r.Context())
	r.Body = io.NopCloser(bytes.NewReader(body))
	var request struct{ Params struct{ Message *struct{} } }
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, err
	}
	if request.Params.Message != nil {
		s.mu.Lock()
		s.calls = append(s.calls, call{time.Since(s.start), r.URL.Host == s.bad.Listener.Addr().String()})
		s.mu.Unlock()
	}
	return s.transport.RoundTrip(r)
}

// play starts runs at a steady rate, however slowly they end, until the bad instance is back or overdue.
func (s *scenario) play(ctx context.Context, rate int) (err error) {
	instances := []*instance{startInstance(), startInstance(), startInstance()}
	for _, i := range instances {
		defer i.Close()
	}
	s.bad, s.transport = instances[0], &http.Transport{MaxIdleConnsPerHost: rate}
	agents := a2a.NewClient(a2a.ClientOptions{Transport: s})
	defer agents.Close()
	r, err := s.open(ctx, agents, instances)
	if err != nil {
		return err
	}
	var running sync.WaitGroup
	defer func() {
		running.Wait()
		err = errors.Join(err, r.close())
	}()

	s.start = time.Now()
	defer time.AfterFunc(faultAt, func() { s.bad.set(s.fault) }).Stop()
	defer time.AfterFunc(recoverAt, func() { s.bad.set(sound) }).Stop()
	var checkAt time.Duration
	for at := time.Duration(0); at < recoverAt+backWithin && s.back == 0; at += time.Second / time.Duration(rate) {
		time.Sleep(at - time.Since(s.start))
		if at >= checkAt {
			if err := r.check(ctx); err != nil {
				return err
			}
			checkAt += checkInterval
		}
		running.Go(func() {
			failure := r.run(ctx)
			s.mu.Lock()
			defer s.mu.Unlock()
			s.runs = append(s.runs, ending{at, time.Since(s.start) - at, failure == nil})
		})
		if at >= recoverAt+backWindow {
			if _, share := s.share(at-backWindow, at); share >= backShare {
				s.back = at - recoverAt
			}
		}
	}
	return nil
}

// share gives the bad instance's calls in a span of time, and their share of all.
func (s *scenario) share(from, to time.Duration) (bad int, share float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := 0
	for _, c := range slices.Backward(s.calls) {
		if c.at < from {
			break
		}
		if c.at < to {
			all++
			if c.toBad {
				bad++
			}
		}
	}
	return bad, float64(bad) / float64(max(all, 1))
}
