package conformance

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reachflow/reachflow/internal/flowtest"
)

// TestMain sets defaults that the command line can override.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "150", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// The time of every call is compared, which covers call counts and the order of compensations.
func TestTheInterpreterAgreesWithTheModel(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		s := drawScenario(t)
		want := s.expected()
		source, err := json.Marshal(s.testFile(want))
		require.NoError(t, err)
		t.Logf("the test file: %s", source)
		report, err := flowtest.Run(t.Context(), source, dir)
		require.NoError(t, err)
		got := report.Tests[0]

		var wanted, sent []string
		for _, call := range want.calls {
			wanted = append(wanted, moment(call.at, call.path()))
		}
		for _, call := range got.Calls {
			sent = append(sent, moment(millis(math.Round(call.At*1000)), call.Path))
		}
		require.Equal(t, slices.Sorted(slices.Values(wanted)), slices.Sorted(slices.Values(sent)))
		require.Empty(t, got.Failures)
		require.Equal(t, want.output, got.Output)
		require.EqualValues(t, want.now, got.Elapsed.Milliseconds())
	})
}

func moment(at millis, path string) string { return fmt.Sprintf("%9d ms %s", at, path) }

// testFile has a mock for each call that the model expects, so any other call fails the test.
func (s scenario) testFile(want run) map[string]any {
	mocks := map[string][]map[string]any{}
	for _, call := range want.calls {
		path := call.path()
		var answers []map[string]any
		for _, failure := range call.step.failuresAt(path) {
			answers = append(answers, map[string]any{"error": failure, "delay": delayOf(path)})
		}
		mocks[path] = append(answers, map[string]any{"text": path, "delay": delayOf(path)})
	}
	flow := map[string]any{"steps": s.steps}
	if s.finally != nil {
		flow["finally"] = s.finally
	}
	expect := fmt.Sprintf(`(error?.type ?? "none") == %q`, cmp.Or(want.failure, "none"))
	test := map[string]any{"name": "generated", "mocks": mocks, "expect": []string{expect}}
	if s.cancelAt != never {
		test["cancel_after"] = s.cancelAt
	}
	return map[string]any{"flow": flow, "tests": []any{test}}
}
