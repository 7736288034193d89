package workflows_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// example is one behaviour of the language. What it leaves out is not checked, but for Error.
type example struct {
	Name     string
	Flow     string
	Input    map[string]any
	Failures map[string][]plan.ErrorType
	CancelAt time.Duration `yaml:"cancel_at"`

	Output   string
	Error    string
	Calls    *string
	Takes    *time.Duration
	Statuses map[string]protocol.Status
}

func TestLanguage(t *testing.T) {
	files, err := filepath.Glob("testdata/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		var examples []example
		require.NoError(t, yaml.UnmarshalWithOptions(text, &examples, yaml.Strict()))
		for _, e := range examples {
			t.Run(e.Name, e.check)
		}
	}
}

func (e example) check(t *testing.T) {
	t.Parallel()
	w := &world{failures: e.Failures}
	took := w.run(t, e.Flow, e.Input, e.CancelAt)
	if failure := w.ending.Error; failure != nil || e.Error != "" {
		require.NotNil(t, failure)
		require.Equal(t, e.Error, string(failure.Type)+" at "+cmp.Or(failure.Step, "the end"), failure.Message)
	}
	if e.Output != "" {
		require.Equal(t, e.Output, string(w.ending.Output.Data))
	}
	if e.Calls != nil {
		require.Equal(t, *e.Calls, w.called())
	}
	if e.Takes != nil {
		require.Equal(t, *e.Takes, took)
	}
	for path, status := range e.Statuses {
		require.Equal(t, status, w.steps[path].Status, path)
	}
}

func TestTheKeyOutlastsRetriesOfItsStepOnly(t *testing.T) {
	w := &world{failures: map[string][]plan.ErrorType{"a": {plan.Timeout, plan.Timeout}}}
	w.run(t, `steps: [{retry: 2, steps: [{call: a, idempotent: true, retry: 2}]}]`, nil, 0)
	require.Len(t, w.calls, 3)
	require.Equal(t, w.calls[0].Key, w.calls[1].Key)
	require.NotEqual(t, w.calls[1].Key, w.calls[2].Key)
	require.Equal(t, []string{"echo/one"}, w.calls[1].Avoid)
	require.Len(t, w.steps["a"].Attempts, 3)
}

func TestRecordsFollowOnceTheStoreIsBack(t *testing.T) {
	w := &world{outage: 4}
	w.run(t, `steps: [{call: a, text: x}, {call: b, text: y}]`, nil, 0)
	require.Equal(t, protocol.Succeeded, w.steps["a"].Status)
	require.Equal(t, "a b", w.called())
}

func TestLargeValuesTravelByHandle(t *testing.T) {
	w := &world{}
	items := make([]any, 40)
	for i := range items {
		items[i] = strings.Repeat("é", 2000)
	}
	w.run(t, `
steps:
  - {id: whole, call: a, with: {items: "${{ input.items }}"}}
  - id: each
    foreach: ${{ steps.whole.output.items }}
    steps: [{set: "${{ item }}"}]
output: ${{ [len(steps.each.output), steps.each.output == input.items] }}
`, map[string]any{"items": items}, 0)
	require.Nil(t, w.ending.Error)
	require.Equal(t, "[40,true]", string(w.ending.Output.Data))
	require.NotNil(t, w.calls[0].With.Handle)
	require.NotNil(t, w.steps["each"].Output.Handle)
}
