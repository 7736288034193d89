package testcmd_test

import (
	"encoding/json"
	"encoding/xml"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/cli"
	"github.com/reachflow/reachflow/internal/cli/testcmd"
)

const flow = `reachflow: 1
name: greet
steps:
  - {id: hello, call: hello, fallback: [{id: sorry, set: sorry}]}
  - {id: never, if: "false", set: 1}
`

func project(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	files["greet.flow.yaml"] = flow
	for name, text := range files {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func execute(t *testing.T, args ...string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	inv := cli.Invocation{Stdout: &out, Stderr: &errs}
	code = inv.Execute(t.Context(), append([]string{"test"}, args...), testcmd.Test)
	return code, out.String(), errs.String()
}

func testOf(name, mock, expect string) string {
	return "flow: greet.flow.yaml\ntests:\n  - name: " + name + "\n    mocks: {hello: " + mock + "}\n    expect: ['" + expect + "']\n"
}

func TestStepsCountAsReachedOverAllFiles(t *testing.T) {
	project(t, map[string]string{
		"a.test.yaml": testOf("greets", "{text: hi}", `output == "hi"`),
		"B.Test.YML":  "\ufeff" + strings.ReplaceAll(testOf("is sorry", "{error: denied}", `output == "sorry"`), "\n", "\r\n"),
	})
	code, stdout, stderr := execute(t, ".")
	require.Zero(t, code, stderr)
	require.Equal(t, "ok   B.Test.YML: is sorry\nok   a.test.yaml: greets\nsteps that no test reached in greet.flow.yaml: never\n2 passed, 0 failed\n", stdout)
}

func TestFailuresAndMistakesReachEveryFormat(t *testing.T) {
	project(t, map[string]string{"a.test.yaml": testOf(`"<b>\e"`, "{text: hi}", `output == "ho"`), "b.test.yaml": "test: []\n"})
	code, stdout, stderr := execute(t, ".", "--junit", "out.xml")
	require.Equal(t, 1, code)
	require.Contains(t, stdout, "     line 5: expected output == \"ho\"\n       output is \"hi\"\n")
	require.NotContains(t, stdout, "\x1b")
	require.Contains(t, stderr, `b.test.yaml:1:1: unknown key "test"`)
	require.Contains(t, stderr, "0 passed, 1 failed; 1 of 2 files could not be run")

	var junit struct {
		Failures []string `xml:"testsuite>testcase>failure"`
		Errors   []string `xml:"testsuite>testcase>error"`
	}
	data, err := os.ReadFile("out.xml")
	require.NoError(t, err)
	require.NoError(t, xml.Unmarshal(data, &junit))
	require.Equal(t, []string{"line 5: expected output == \"ho\"\n  output is \"hi\""}, junit.Failures)
	require.Len(t, junit.Errors, 1)

	var summary struct{ Passed, Failed, Unrun int }
	_, stdout, _ = execute(t, ".", "--json")
	require.NoError(t, json.Unmarshal([]byte(stdout), &summary))
	require.Equal(t, struct{ Passed, Failed, Unrun int }{0, 1, 1}, summary)
}

func TestNoTestsIsBadUsage(t *testing.T) {
	project(t, map[string]string{})
	for _, path := range []string{".", "missing.test.yaml"} {
		code, _, stderr := execute(t, path)
		require.Equal(t, 2, code, stderr)
	}
}
