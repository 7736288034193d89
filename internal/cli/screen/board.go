package screen

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/reachflow/reachflow/client"
)

const frameInterval = 100 * time.Millisecond

var marks = map[string]string{
	"running": "▸", "waiting": "…", "succeeded": "✓", "failed": "✗", "skipped": "-", "canceled": "-",
}

// board redraws a table of steps in place. A frame never wraps or outgrows the
// terminal, since the cursor could not then go back to its top.
type board struct {
	w       io.Writer
	size    func() (width, height int)
	stop    chan struct{}
	ticking sync.WaitGroup

	mu     sync.Mutex
	steps  []client.Step
	places map[string]int
	// notes holds the latest progress of each step's attempt in flight, by path.
	notes map[string]string
	frame string
	held  bool
}

func startBoard(w io.Writer, size func() (width, height int)) *board {
	b := &board{w: w, size: size, stop: make(chan struct{}), places: map[string]int{}, notes: map[string]string{}}
	b.ticking.Go(func() {
		for tick := time.Tick(frameInterval); ; {
			select {
			case <-tick:
				b.draw()
			case <-b.stop:
				return
			}
		}
	})
	return b
}

func (b *board) Step(s client.Step, _ time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if i, ok := b.places[s.Path]; ok {
		if s.WaitingOn == "person" || len(s.Attempts) > max(len(b.steps[i].Attempts), 1) {
			delete(b.notes, s.Path)
		}
		b.steps[i] = s
		return
	}
	b.places[s.Path] = len(b.steps)
	b.steps = append(b.steps, s)
}

func (b *board) Note(p client.Progress) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.notes[p.Path] = Brief(p.Text, noteWidth)
}

func (b *board) Hold() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.held = true
	b.replace("")
}

func (b *board) Release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.held = false
}

func (b *board) Close() {
	b.Release()
	close(b.stop)
	b.ticking.Wait()
	b.draw()
}

func (b *board) draw() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.held {
		return
	}
	width, height := b.size()
	shown, now := b.choose(max(height-3, 1)), time.Now()
	var rows [][]string
	for _, i := range shown {
		row := StepRow(b.steps[i], now)
		row[0] = marks[b.steps[i].Status] + " " + row[0]
		if s := b.steps[i]; b.notes[s.Path] != "" && s.EndedAt.IsZero() && s.NextRetryAt.IsZero() {
			row[len(row)-1] = b.notes[s.Path]
		}
		rows = append(rows, row)
	}
	table := Table(rows)
	if hidden := len(b.steps) - len(shown); hidden > 0 {
		table += fmt.Sprintf("  and %d more\n", hidden)
	}
	var frame strings.Builder
	for line := range strings.Lines(table) {
		frame.WriteString(ansi.Truncate(strings.TrimSuffix(line, "\n"), width-1, "…") + "\n")
	}
	b.replace(frame.String())
}

func (b *board) replace(frame string) {
	if frame == b.frame {
		return
	}
	var erase string
	if lines := strings.Count(b.frame, "\n"); lines > 0 {
		erase = "\r" + ansi.CursorUp(lines) + ansi.EraseScreenBelow
	}
	b.frame = frame
	_, _ = io.WriteString(b.w, erase+b.frame)
}

// choose gives the places of up to n steps: the open ones, then the failed, then the latest.
func (b *board) choose(n int) []int {
	var open, failed, rest []int
	for i := len(b.steps) - 1; i >= 0; i-- {
		switch b.steps[i].Status {
		case "running", "waiting":
			open = append(open, i)
		case "failed":
			failed = append(failed, i)
		default:
			rest = append(rest, i)
		}
	}
	chosen := slices.Concat(open, failed, rest)[:min(n, len(b.steps))]
	slices.Sort(chosen)
	return chosen
}
