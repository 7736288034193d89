package registry

import (
	"sync"
	"time"
)

const (
	// batchLimit bounds the outcomes kept while the store is down. Older ones would weigh nothing.
	batchLimit = 256
	// lossesPerTrial keeps trial calls a small share of light traffic, where every instance is always rested.
	lossesPerTrial = 10
)

// batch holds outcomes that the store lacks, the oldest first.
type batch struct {
	outcomes []outcome
	// dropped counts those that did not fit.
	dropped int64
}

func (b *batch) add(outcomes ...outcome) {
	b.outcomes = append(b.outcomes, outcomes...)
	if extra := len(b.outcomes) - batchLimit; extra > 0 {
		b.outcomes, b.dropped = b.outcomes[extra:], b.dropped+int64(extra)
	}
}

// after returns what h becomes with the batch.
func (b batch) after(h health) health {
	h.Calls += b.dropped
	for _, o := range b.outcomes {
		h = h.with(o)
	}
	return h
}

// tracker is what one process knows of an instance's calls.
type tracker struct {
	mu sync.Mutex
	// health is the stored health with the unshared outcomes on top.
	health   health
	unshared batch
	inFlight int
	// losses counts the picks lost since the last one won.
	losses int
}

// standing is a tracker's reading at one moment.
type standing struct {
	signals   Signals
	state     string
	lastError string
}

func (t *tracker) standing() standing {
	t.mu.Lock()
	defer t.mu.Unlock()
	h := t.health
	signals := Signals{SuccessRate: max(0, 1-h.FailureRate), LatencyMS: h.LatencyMS, Calls: h.Calls, InFlight: t.inFlight}
	return standing{signals: signals, state: h.state(), lastError: h.LastError}
}

// lose notes a lost pick, and tells whether the instance should have the call
// anyway, as a trial: only a call can show that it has recovered. One that has
// registered since its last call may have been repaired, and need not rest.
func (t *tracker) lose(now, registered time.Time) (trial bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.losses++
	if t.losses < lossesPerTrial || t.inFlight > 0 {
		return false
	}
	if trial = t.health.rested(now) || registered.After(t.health.LastCall); trial {
		t.losses = 0
	}
	return trial
}

func (t *tracker) begin() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.inFlight++
	t.losses = 0
}

// end closes a call. One that says nothing about the instance has no outcome.
func (t *tracker) end(o *outcome) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.inFlight--
	if o != nil {
		t.health = t.health.with(*o)
		t.unshared.add(*o)
	}
}

// adopt takes in the stored health, which holds every batch taken and not put back.
func (t *tracker) adopt(stored health) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.health = t.unshared.after(stored)
}

func (t *tracker) take() batch {
	t.mu.Lock()
	defer t.mu.Unlock()
	b := t.unshared
	t.unshared = batch{}
	return b
}

func (t *tracker) putBack(b batch) {
	t.mu.Lock()
	defer t.mu.Unlock()
	b.dropped += t.unshared.dropped
	b.add(t.unshared.outcomes...)
	t.unshared = b
}
