package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/client"
)

// The worker that takes over has to replay the run, its subflow and its open page.
func TestASagaInPagesOutlivesItsWorker(t *testing.T) {
	t.Parallel()
	c, agent := postgresCluster(t), newEchoAgent(t)
	doomed := c.addWorker()
	c.register(agent.URL)
	c.submit("inner", `
input: {n: integer}
steps:
  - id: items
    foreach: ${{ 1..input.n }}
    timeout: 1h
    steps:
      - set: ${{ item }}
      - {if: item % 1000 == 0, call: echo, text: "do ${{ item }}", compensate: [{call: echo, text: "undo ${{ item }}"}]}
      - {if: item == input.n, ask: Keep it all?}
`)
	c.submit("outer", `
labels: {why: "${{ error?.type }}"}
steps:
  - {call: echo, text: open, compensate: [{call: echo, text: close}, {fail: stuck}]}
  - {id: sub, flow: inner, with: {n: 3500}}
finally: [{call: echo, text: "${{ run.status }}"}]
`)
	id := c.trigger("outer", "{}")
	var open []client.Question
	eventually(t, "the last item asks", func() bool {
		open = must[client.Page[client.Question]](c.api, "GET", "/questions?run="+id, "").Items
		return len(open) == 1 && must[client.Run](c.api, "GET", "/runs/"+id, "").Status == "waiting"
	})
	require.Equal(t, "sub.items[3499].ask", open[0].Path)
	doomed.kill()
	c.addWorker()
	_, stderr, code := cli(t, "--server", c.url(), "questions", "answer", open[0].ID, "no, too much")
	require.Zero(t, code, stderr)

	run := c.ended(id)
	require.Equal(t, "refused by anonymous: too much", run.Error.Message)
	require.Equal(t, "open, do 1000, do 2000, do 3000, undo 3000, undo 2000, undo 1000, close, failed", strings.Join(agent.texts(), ", "))
	require.Equal(t, "stuck", run.CleanupErrors[0].Message)
	require.EqualValues(t, 9, run.Usage.Calls)
	require.Len(t, must[client.Page[client.Run]](c.api, "GET", "/runs?label=why=rejected", "").Items, 1)
}

func TestAFlowKeepsTheVersionsOfItsSubflows(t *testing.T) {
	t.Parallel()
	d := newDev(t)
	d.submit("inner", `steps: [{set: 1}]`)
	d.submit("outer", `steps: [{flow: inner}]`)
	d.submit("inner", `steps: [{set: 2}]`)
	require.Equal(t, "1", d.output(d.trigger("outer", "{}")))
	d.submit("outer", `steps: [{flow: inner}]`)
	require.Equal(t, "2", d.output(d.trigger("outer", "{}")))
	status, answer := d.send("POST", "/flows", flowText("inner", `steps: [{flow: outer}]`))
	require.Equal(t, 422, status, answer)
}

// BenchmarkForeach times whole runs on a server, a worker, Temporal and PostgreSQL.
func BenchmarkForeach(b *testing.B) {
	c, agent := postgresCluster(b), newEchoAgent(b)
	c.addWorker()
	c.register(agent.URL)
	c.submit("many", `
steps: [{id: all, foreach: "${{ 1..input.n }}", steps: [{call: echo, with: {n: "${{ item }}"}}]}]
output: ${{ sum(steps.all.output, .n) }}
`)
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			a := api{t: b, address: c.address}
			for b.Loop() {
				run := must[client.Run](a, "POST", "/flows/many/runs?wait=1h", fmt.Sprintf(`{"input": {"n": %d}}`, n))
				require.Equal(b, fmt.Sprint(n*(n+1)/2), string(run.Output), run.Error)
			}
		})
	}
}
