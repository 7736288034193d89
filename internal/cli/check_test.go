package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCheckReadsTheFlowsBesideAndWritesEachFormat(t *testing.T) {
	inFolder(t, map[string]string{
		"a,b.flow.yaml":   "reachflow: 1\nname: a\nsteps:\n  - {flow: greet, with: {nam: x}}\n",
		"greet.flow.yaml": "reachflow: 1\nname: greet\ninput: {name: string}\nsteps:\n  - set: 1\n",
		"ping.flow.yaml":  "reachflow: 1\nname: ping\nsteps:\n  - flow: pong\n",
		"pong.flow.yaml":  "reachflow: 1\nname: pong\nsteps:\n  - flow: ping\n",
	})
	t.Setenv("REACHFLOW_SERVER", "")
	r := reachflow(t, "check", "a,b.flow.yaml", "--format", "github")
	assert.Equal(t, 1, r.code)
	assert.Equal(t, `::error file=a%2Cb.flow.yaml,line=4,col=26::input of the flow "greet": with.nam is not a field; did you mean "name"?`+"\n", r.stdout)
	assert.Contains(t, reachflow(t, "check", "a,b.flow.yaml", "--format", "json").stdout, `"column": 26`)
	assert.Contains(t, reachflow(t, "check", "ping.flow.yaml").stderr, "ping → pong → ping")
	assert.Equal(t, 2, reachflow(t, "check", ".", "--format", "xml").code)
}
