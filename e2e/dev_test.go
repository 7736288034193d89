package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDemoPrintsItsAnswer(t *testing.T) {
	t.Parallel()
	stdout, stderr, code := cli(t, "demo")
	require.Zero(t, code, stderr)
	var answer struct{ Reply string }
	require.NoError(t, json.Unmarshal([]byte(stdout), &answer), stdout)
	require.NotEmpty(t, answer.Reply)
}

func TestAKilledDevFinishesItsRun(t *testing.T) {
	t.Parallel()
	d, agent := newDev(t), newEchoAgent(t)
	d.register(agent.URL)
	d.submit("three", threeCalls)
	id := d.trigger("three", "{}")
	eventually(t, "the second call is in flight", func() bool { return len(d.step(id, "hold").Attempts) > 0 && agent.followed() })
	d.kill()
	agent.release()
	d.start()
	require.Equal(t, `"third"`, d.output(id))
	require.Equal(t, []string{"first", "second", "third"}, agent.texts())
	d.terminate()
}

func TestDevKeepsTheLastGoodSave(t *testing.T) {
	t.Parallel()
	d := newDev(t)
	save := func(body string) {
		require.NoError(t, os.WriteFile(filepath.Join(d.dir, "count.flow.yaml"), []byte(flowText("count", body)), 0o600))
	}
	gives := func(output string) func() bool {
		return func() bool {
			stdout, _, _ := cli(t, "--server", d.url(), "run", "count")
			return strings.TrimSpace(stdout) == output
		}
	}
	save("steps: [{set: 1}]")
	eventually(t, "the first save is loaded", gives("1"))
	save("steps: [{sett: 2}]")
	eventually(t, "the wrong save is reported", func() bool { return strings.Contains(d.said(), `did you mean "set"`) })
	require.True(t, gives("1")())
	save("steps: [{set: 3}]")
	eventually(t, "the mended save is loaded", gives("3"))

	for _, second := range [][]string{
		{"--listen", freeAddress(t), "--data-dir", d.dataDir},
		{"--listen", d.address, "--data-dir", t.TempDir()},
	} {
		_, stderr, code := cli(t, append([]string{"dev", d.dir}, second...)...)
		require.NotZero(t, code)
		require.Equal(t, 1, strings.Count(stderr, "\n"), stderr)
	}
}
