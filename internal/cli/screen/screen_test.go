package screen

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/client"
)

const unruly = "é\x1b[2J\u009b\x7f\u202e\r\n\t<b>"

func TestControlCharactersAreSpeltOut(t *testing.T) {
	assert.Equal(t, `é\x1b[2J\u009b\x7f\u202e\r\n\t<b>`, Line(unruly))
	assert.Equal(t, `é\x1b[2J\u009b\x7f\u202e`+"\n\t<b>", Text(unruly))
	assert.Equal(t, "a\ufffdb", Line("a\x9bb"))
}

func TestJSONIsHarmlessAndMeansTheSame(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, JSON(&out, unruly))
	assert.Equal(t, `"é\u001b[2J\u009b\u007f\u202e\r\n\t<b>"`+"\n", out.String())
	var back string
	require.NoError(t, json.Unmarshal(out.Bytes(), &back))
	assert.Equal(t, unruly, back)
}

func TestColumnsLineUpUnderWideCharacters(t *testing.T) {
	assert.Equal(t, "订单  a\nx\\n   b\n", Table([][]string{{"订单", "a"}, {"x\n", "b"}}))
}

func TestAStepInBackoffSaysWhyAndForHowLong(t *testing.T) {
	now := time.Now()
	row := StepRow(client.Step{
		Path: "a", Status: "waiting", StartedAt: now.Add(-time.Second), NextRetryAt: now.Add(2 * time.Second),
		Attempts: []client.Attempt{{Number: 1, Agent: "kb", Error: &client.Failure{Type: "unreachable", Message: "refused"}}},
	}, now)
	assert.Equal(t, []string{"a", "waiting", "kb", "attempt 1", "1.0s", "retry in 2.0s after unreachable: refused"}, row)
}

func TestAFrameFitsTheTerminalAndKeepsOpenSteps(t *testing.T) {
	var out bytes.Buffer
	b := startBoard(&out, func() (int, int) { return 40, 8 })
	b.Step(client.Step{Path: "orders", Status: "running"}, time.Time{})
	b.draw()
	for i := range 100 {
		b.Step(client.Step{Path: fmt.Sprintf("orders[%d].%s", i, strings.Repeat("长", 30)), Status: "succeeded"}, time.Time{})
	}
	b.Close()
	frames := strings.Split(out.String(), ansi.EraseScreenBelow)
	assert.Equal(t, "▸ orders  running\n\r"+ansi.CursorUp(1), frames[0])
	lines := strings.Split(strings.TrimSuffix(frames[len(frames)-1], "\n"), "\n")
	require.Len(t, lines, 6)
	assert.Contains(t, lines[0], "▸ orders")
	assert.Contains(t, lines[4], "orders[99]")
	assert.Equal(t, "  and 96 more", lines[5])
	for _, line := range lines {
		assert.Less(t, ansi.StringWidth(line), 40)
	}
}
