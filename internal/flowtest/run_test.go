package flowtest_test

import (
	"context"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/flowtest"
)

func requirePassed(t *testing.T, report flowtest.Report, err error) {
	require.NoError(t, err)
	require.NotEmpty(t, report.Tests)
	for _, result := range report.Tests {
		assert.Empty(t, strings.Join(result.Failures, "\n"), result.Name)
	}
}

func TestMocksStandInForAgentsPeopleAndEvents(t *testing.T) {
	report, err := flowtest.RunFile(t.Context(), "testdata/passing.test.yaml")
	requirePassed(t, report, err)
}

func TestTheManualsExamplesPass(t *testing.T) {
	page, err := os.ReadFile("../../docs/testing.md")
	require.NoError(t, err)
	examples := regexp.MustCompile("(?s)```yaml\r?\n(.*?)```").FindAllSubmatch(page, -1)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		report, err := flowtest.Run(t.Context(), example[1], "")
		requirePassed(t, report, err)
	}
}

func file(steps, mocks, expect string) []byte {
	return []byte("flow:\n  steps: " + steps + "\ntests:\n  - name: one\n    mocks: " + mocks + "\n    expect: ['" + expect + "']\n")
}

func TestAFailureSaysWhatItSaw(t *testing.T) {
	const pay = "[{call: pay, with: {amount: 1}}]"
	for _, c := range []struct{ steps, mocks, expect, want string }{
		{"[{set: [1, 2]}]", "{}", "len(output) == 3", "line 6: expected len(output) == 3\n  len(output) is 2\n  output is [1,2]"},
		{"[{set: 1}]", "{}", "output", "it is 1, where true or false is wanted"},
		{"[{id: no, fail: oh}]", "{}", "output == 1", "output is nil\nno ended with failed: oh"},
		{"[{set: 1}]", "{}", "len(calls.typo) == 0", "calls.typo is nil"},
		{"[{call: a, optional: true}]", "{}", "true", "no mock answers the call to a at a"},
		{"[{call: a, text: hi}]", `{a: {when: text == "ho"}}`, "true", `text is "hi"`},
		{"[{flow: charge, with: {amount: 1}}]", "{}", "true", "no mock answers the call to pay"},
		{pay, "{pay: {output: {receipt: 1}}}", "true", "line 5: in the mock for pay, the answer does not fit the contract of pay@v1: receipt"},
		{"[{id: search, call: a}]", "{a: {}, serach: {}}", "true", `the mock "serach" names no step, skill or event of the flow`},
		{"[{id: q, ask: Sure}]", "{q: {answer: yes}}", "true", "the answer to q does not fit its form"},
		{"[{id: q, ask: Sure, from: [boss]}]", "{q: {answer: {approved: true}, by: me}}", "true", `"me" may not answer q`},
		{"[{id: q, ask: Sure}]", "{}", "true", "the run never ends: q waits for a person"},
		{"[{id: e, wait: {event: paid}}]", "{}", "true", "the run never ends: e waits for an event"},
	} {
		report, err := flowtest.Run(t.Context(), file(c.steps, c.mocks, c.expect), "testdata")
		require.NoError(t, err)
		assert.False(t, report.Passed(), c.want)
		assert.Contains(t, strings.Join(report.Tests[0].Failures, "\n"), c.want)
	}
}

func TestAMistakeIsShownWhereItWasWritten(t *testing.T) {
	const call = "[{call: a}]"
	for want, source := range map[string][]byte{
		`1:1: a test file must be a mapping`:      nil,
		`2:21: unknown key "retyr"`:               file("[{call: a, retyr: 2}]", "{}", "true"),
		`there is no flow "gone"`:                 file("[{flow: gone}]", "{}", "true"),
		`in a circle`:                             file("[{flow: test}]", "{}", "true"),
		`5:17: unknown key "outptu" in a mock`:    file(call, "{a: {outptu: 1}}", "true"),
		`unknown error type "timout"`:             file(call, "{a: {error: timout}}", "true"),
		`cannot have both "error" and "output"`:   file(call, "{a: {error: timeout, output: 1}}", "true"),
		`"soon" is not a duration`:                file(call, "{a: {delay: soon}}", "true"),
		`6:14: unknown name "outptu"`:             file(call, "{}", "outptu == 1"),
		`7:18: unknown key "inptu"`:               append(file(call, "{}", "true"), "skills: [{id: a, inptu: {}}]"...),
		`the test at line 4 has the name "one"`:   append(file(call, "{}", "true"), "  - {name: one, expect: ['true']}"...),
		`a test needs "expect"`:                   []byte("flow: {steps: [{set: 1}]}\ntests: [{name: one}]"),
		`1:7: reading the flow: open gone.flow.y`: []byte("flow: gone.flow.yaml\ntests: [{name: one, expect: ['true']}]"),
	} {
		_, err := flowtest.Run(t.Context(), source, "")
		assert.ErrorContains(t, err, want)
	}
}

func TestAnInterruptEndsTheFile(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	report, err := flowtest.Run(ctx, file("[{set: 1}]", "{}", "true"), "")
	require.ErrorIs(t, err, context.Canceled)
	require.False(t, report.Passed())
}

func BenchmarkAWaitOfSevenDays(b *testing.B) {
	source := file("[{wait: 7d}, {call: remind}]", "{remind: {text: done}}", `output == "done"`)
	for b.Loop() {
		report, err := flowtest.Run(b.Context(), source, "")
		require.NoError(b, err)
		require.True(b, report.Passed())
		require.Equal(b, 7*24*time.Hour, report.Tests[0].Elapsed)
	}
}
