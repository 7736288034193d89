package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/reachflow/reachflow/internal/protocol"
)

// SaveJournal applies a batch, with an event for each change, in one
// transaction. An Ending cancels the open steps and closes the questions. A run
// that has ended or is gone takes no more changes, and that is no error.
func (s *Store) SaveJournal(ctx context.Context, j protocol.Journal) error {
	_, err := s.editRun(ctx, "saving a run's progress", j.Run, func(e *runEdit) error {
		if err := e.record(j.Steps); err != nil {
			return err
		}
		if err := e.saveQuestions(j.Questions...); err != nil {
			return err
		}
		if j.Usage != nil {
			if err := e.q.exec(`UPDATE runs SET usage = $2 WHERE id = $1`, j.Run.ID, document{j.Usage}); err != nil {
				return err
			}
		}
		if j.Ending != nil {
			return e.end(*j.Ending)
		}
		if j.Status != "" && j.Status != e.status {
			e.status = j.Status
			e.events = append(e.events, event{At: e.now, Status: j.Status})
		}
		return nil
	})
	return err
}

// NoteAttempt shows a step's attempt in flight, before or after the step's
// record is saved. Noting the attempt again adds what has been learnt of it.
func (s *Store) NoteAttempt(ctx context.Context, run protocol.RunRef, path string, a protocol.Attempt) error {
	_, err := s.editRun(ctx, "noting an attempt", run, func(e *runEdit) error {
		known, err := loadSteps(e.q, run, []any{path})
		if err != nil {
			return err
		}
		key := lookup(path)
		was := known[key]
		if was.attempt != nil && (was.attempt.Number > a.Number || same(was.attempt, a)) {
			return nil
		}
		if next := (step{key, was.record, &a}); next.inFlight() {
			e.change(next)
		} else if next.record == nil {
			e.steps[key] = next
		}
		return nil
	})
	return err
}

// CloseRun implements runs.RunStore.
func (s *Store) CloseRun(ctx context.Context, namespace, id string, ending protocol.Ending) error {
	run := protocol.RunRef{Origin: protocol.Origin{Namespace: namespace}, ID: id}
	open, err := s.editRun(ctx, "closing a run", run, func(e *runEdit) error { return e.end(ending) })
	if err == nil && !open {
		_, err = s.Run(ctx, namespace, id)
	}
	return err
}

// runEdit gathers the changes to a run whose row is held, to write them together.
type runEdit struct {
	q      session
	run    protocol.RunRef
	now    time.Time
	status protocol.Status
	ending *protocol.Ending
	steps  map[string]step
	events []event
	// lastEvent is the id of the last event before this edit.
	lastEvent int64
}

// editRun tells whether the run was open, and calls edit only then. Holding the
// run's row makes event ids follow the order of commits.
func (s *Store) editRun(ctx context.Context, doing string, run protocol.RunRef, edit func(*runEdit) error) (open bool, err error) {
	e := &runEdit{run: run, steps: map[string]step{}}
	err = s.transact(ctx, doing, func(q session) error {
		err := q.row(`UPDATE runs SET last_event = last_event WHERE namespace = $1 AND id = $2 AND ending IS NULL
			RETURNING status, last_event`, run.Namespace, run.ID).Scan(&e.status, &e.lastEvent)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		open, e.q, e.now = true, q, time.Now().UTC()
		if err := edit(e); err != nil {
			return err
		}
		if err := saveSteps(q, run, e.steps); err != nil || len(e.events) == 0 {
			return err
		}
		if err := insertEvents(q, run, e.lastEvent, e.events); err != nil {
			return err
		}
		return q.exec(`UPDATE runs SET status = $2, last_event = $3, ending = $4 WHERE id = $1`,
			run.ID, string(e.status), e.lastEvent+int64(len(e.events)), document{e.ending})
	})
	if err == nil && len(e.events) > 0 {
		s.announce(runTopic(run.ID))
	}
	return open, err
}

func (e *runEdit) change(s step) {
	e.steps[s.key] = s
	r := s.shown()
	r.With, r.Text, r.Output = protocol.Value{}, protocol.Value{}, protocol.Value{}
	r.Files, r.OutputFiles = protocol.Value{}, protocol.Value{}
	e.events = append(e.events, event{At: e.now, Step: &r, Status: r.Status})
}

func (e *runEdit) record(records []protocol.StepRecord) error {
	paths := make([]any, len(records))
	for i, r := range records {
		paths[i] = r.Path
	}
	known, err := loadSteps(e.q, e.run, paths)
	if err != nil {
		return err
	}
	for _, r := range records {
		key := lookup(r.Path)
		was := known[key]
		// A run's workflows write side by side, so only the ids of its events order their steps.
		if r.Position = int(e.lastEvent) + len(e.events) + 1; was.record != nil {
			r.Position = was.record.Position
		}
		// Another record of the same revision wins: a lost worker's unrecorded work may be repeated differently.
		if was.record != nil && (was.record.Revision > r.Revision || same(was.record, r)) {
			continue
		}
		known[key] = step{key, &r, was.attempt}
		e.change(known[key])
	}
	return nil
}

func (e *runEdit) end(ending protocol.Ending) error {
	if ending.At.IsZero() {
		ending.At = e.now
	}
	// The query must see the steps that this edit has opened or ended.
	if err := saveSteps(e.q, e.run, e.steps); err != nil {
		return err
	}
	clear(e.steps)
	open, err := list(e.q, scanStep, selectSteps+`AND NOT ended AND record IS NOT NULL ORDER BY ordinal DESC`, e.run.Namespace, e.run.ID)
	if err != nil {
		return err
	}
	for _, s := range open {
		e.change(step{key: s.key, record: s.canceled(ending.At)})
	}
	if err := e.withdrawQuestions(); err != nil {
		return err
	}
	if err := e.saveLabels(ending.Labels); err != nil {
		return err
	}
	e.status, e.ending = ending.Status, &ending
	e.events = append(e.events, event{At: e.now, Status: ending.Status, Error: ending.Error})
	return nil
}
