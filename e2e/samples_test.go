package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/client"
)

func TestSamplesCheckAndTestOffline(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"check", "--strict", "../samples"}, {"test", "../samples"}} {
		stdout, stderr, code := cli(t, args...)
		assert.Zero(t, code, stdout+stderr)
	}
}

func TestSamplesRunOnTheirAgents(t *testing.T) {
	t.Parallel()
	built, err := exec.Command("go", "build", "-o", programs+string(filepath.Separator), "../samples/serve").CombinedOutput()
	require.NoError(t, err, string(built))
	d := newDev(t)
	for name, run := range map[string]func(*testing.T, api){
		"sql": runSQLSample, "planner": runPlannerSample, "vote": runVoteSample, "refund": runRefundSample, "translate": runTranslateSample,
	} {
		t.Run(name, func(t *testing.T) {
			a, dir, address := api{t: t, address: d.address}, filepath.Join("..", "samples", name), freeAddress(t)
			// The agents have no /readyz, so the server's stands in for it.
			agents := launch(t, command("serve", name, "--server", d.url(), "--listen", address), d.address)
			files, err := filepath.Glob(filepath.Join(dir, "*.agent.yaml"))
			require.NoError(t, err)
			eventually(t, "the agents are registered", func() bool { return strings.Count(agents.said(), address) == len(files) })
			source, err := os.ReadFile(filepath.Join(dir, name+".flow.yaml"))
			require.NoError(t, err)
			must[any](a, "POST", "/flows", string(source))
			run(t, a)
		})
	}
}

// answering answers the run's next question, and returns the run's id.
func answering(a api, run, answer string) string {
	c, err := client.New(a.url(), client.Options{})
	require.NoError(a.t, err)
	eventually(a.t, "the run asks a question", func() bool {
		for q, err := range c.Questions(a.t.Context(), client.QuestionFilter{Run: run}) {
			require.NoError(a.t, err)
			require.NoError(a.t, c.AnswerQuestion(a.t.Context(), q.ID, []byte(answer)))
			return true
		}
		return false
	})
	return run
}

func failureOf(a api, run string) client.Failure {
	failure := a.ended(run).Error
	require.NotNil(a.t, failure, "the run succeeded")
	return *failure
}

func runSQLSample(t *testing.T, a api) {
	vague := a.trigger("text-to-sql", `{"question":"How did we do in 2025, by region?"}`)
	assert.JSONEq(t, `{
		"sql": "SELECT region, sum(cents) AS revenue FROM orders WHERE year = 2025 AND status = 'paid' GROUP BY region ORDER BY 1",
		"rows": [{"region":"east","revenue":8000}, {"region":"west","revenue":21000}]
	}`, a.output(answering(a, vague, `{"answer":"revenue"}`)))
	assert.Equal(t, "forbidden", failureOf(a, a.trigger("text-to-sql", `{"question":"Payroll by year"}`)).Code)
}

func runPlannerSample(t *testing.T, a api) {
	assert.JSONEq(t, `{"cents": 14450, "lines": [
		{"for":"2 x lamp","cents":8000}, {"for":"a parcel of 2400 g","cents":540},
		{"for":"6 x mug","cents":5400}, {"for":"a parcel of 2100 g","cents":510}
	]}`, a.output(a.trigger("quote", `{"request":"2 lamps and 6 mugs"}`)))
	assert.Equal(t, "invalid_plan", failureOf(a, a.trigger("quote", `{"request":"`+strings.Repeat("1 mug, ", 11)+`"}`)).Type)
}

func runVoteSample(t *testing.T, a api) {
	for review, want := range map[string]string{
		"A lovely, sturdy lamp":           `{"sentiment":"positive","majority":"positive","judged":false}`,
		"The lamp is not good":            `{"sentiment":"negative","majority":"positive","judged":true}`,
		"Lovely and sturdy, but it broke": `{"sentiment":"positive","majority":"positive","judged":true}`,
	} {
		assert.JSONEq(t, want, a.output(a.trigger("review-vote", `{"review":"`+review+`"}`)), review)
	}
}

func runRefundSample(t *testing.T, a api) {
	refund := func(order string) string { return a.trigger("refund", `{"order_id":"`+order+`"}`) }
	assert.Equal(t, "rejected", failureOf(a, answering(a, refund("A-2"), `{"approved":false}`)).Type)
	assert.JSONEq(t, `{"refunded_cents":24000}`, a.output(answering(a, refund("A-2"), `{"approved":true}`)))
	assert.Contains(t, failureOf(a, refund("A-2")).Message, "already has a refund")
	for range 2 { // the second reaches the payment only if the first was undone
		assert.Contains(t, failureOf(a, refund("A-3")).Message, "card that paid for the order is closed")
	}
}

func runTranslateSample(t *testing.T, a api) {
	assert.JSONEq(t, `{"text":"Hallo, das Paket ist hier","route":["spanish","english","proofreader"]}`,
		a.output(a.trigger("translate", `{"text":"hola, el paquete está aquí","from":"es","to":"de"}`)))

	source, err := os.ReadFile("../samples/translate/translate.flow.yaml")
	require.NoError(t, err)
	must[any](a, "POST", "/flows", strings.Replace(string(source), "calls: 6", "calls: 2", 1))
	short := failureOf(a, a.trigger("translate", `{"text":"hola","from":"es","to":"de"}`))
	assert.Equal(t, "budget_exceeded", short.Type, "the agents' own calls count: %s", short.Message)
}
