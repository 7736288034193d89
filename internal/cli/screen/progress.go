package screen

import (
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/reachflow/reachflow/client"
)

// Progress shows a run's steps as they change.
type Progress interface {
	// Step shows a step as it stood at a time.
	Step(s client.Step, at time.Time)
	// Close leaves the last state on the screen. Nothing else may write there before it.
	Close()
}

// NewProgress redraws a table in place on a terminal, and elsewhere writes a line for each change.
func NewProgress(w io.Writer) Progress {
	if !IsTerminal(w) || os.Getenv("TERM") == "dumb" {
		return &stepLog{w: w, shown: map[string]stepState{}}
	}
	fd := int(w.(*os.File).Fd())
	return startBoard(w, func() (width, height int) {
		if width, height, err := term.GetSize(fd); err == nil && width > 0 && height > 0 {
			return width, height
		}
		return 80, 24
	})
}

type stepState struct {
	status   string
	attempts int
}

type stepLog struct {
	w     io.Writer
	shown map[string]stepState
}

func (l *stepLog) Step(s client.Step, at time.Time) {
	state := stepState{s.Status, len(s.Attempts)}
	// A call that is running says nothing until it has an agent.
	if l.shown[s.Path] == state || (s.Kind == "call" && state == stepState{"running", 0}) {
		return
	}
	l.shown[s.Path] = state
	cells := slices.DeleteFunc(StepRow(s, at), func(cell string) bool { return cell == "" })
	Linef(l.w, "  %s", strings.Join(cells, "  "))
}

func (l *stepLog) Close() {}
