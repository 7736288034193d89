package store

import (
	"context"
	"strings"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/runs"
)

const (
	maxProgressBytes = 4 << 10
	// progressEvents is the number of events past which a run keeps no more
	// progress, so that a talkative agent cannot fill the database.
	progressEvents = 50_000
)

// NoteProgress adds what an agent says of its work to the run's events, cut to
// 4 KiB. Blank text, and a run that has ended or is gone, add nothing.
func (s *Store) NoteProgress(ctx context.Context, run protocol.RunRef, path, agent, text string) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	progress := &runs.Progress{Path: path, Agent: agent, Text: plan.Shorten(text, maxProgressBytes)}
	_, err := s.editRun(ctx, "noting an agent's progress", run, func(e *runEdit) error {
		if e.lastEvent < progressEvents {
			e.events = append(e.events, event{At: e.now, Status: e.status, Progress: progress})
		}
		return nil
	})
	return err
}
