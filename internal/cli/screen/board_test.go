package screen

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"

	"github.com/reachflow/reachflow/client"
)

func TestABoardShowsProgressAndLeavesAHeldScreenAlone(t *testing.T) {
	var out strings.Builder
	b := &board{w: &out, size: func() (int, int) { return 80, 24 }, places: map[string]int{}, notes: map[string]string{}}
	b.Step(client.Step{Path: "book", Status: "running"}, time.Time{})
	b.Note(client.Progress{Path: "book", Text: "looking\nfor seats"})
	b.draw()
	b.Hold()
	b.Step(client.Step{Path: "book", Status: "waiting", WaitingOn: "person"}, time.Time{})
	b.draw()
	assert.Equal(t, "▸ book  running        looking for seats\n\r"+ansi.CursorUp(1)+ansi.EraseScreenBelow, out.String())
	out.Reset()
	b.Release()
	b.draw()
	assert.Equal(t, "… book  waiting        on person\n", out.String())
}
