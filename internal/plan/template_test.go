package plan_test

import (
	"encoding/json"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/plan"
)

func TestTemplateText(t *testing.T) {
	for source, want := range map[string]any{
		"${{ input.n }}":                      7,
		"${{input.n}}\n":                      7,
		" ${{ input.n }}":                     " 7",
		"${{ input.n }}${{ input.none }}":     "7",
		"is ${{ {a: {b: '<'}} }}!":            `is {"a":{"b":"<"}}!`,
		`${{ "}}" + '\'${{' }}`:               "}}'${{",
		"${{ 1 /* it's }} */ + 1 // it's\n}}": 2,
		"$${{ input.n }} is ${{ input.n }}":   "${{ input.n }} is 7",
		"data: ${{ input.data }}":             "data: ${{ 1 + 1 }}",
		"":                                    "",
	} {
		got, err := template(t, source).Eval(environment(t), noon)
		require.NoError(t, err, source)
		assert.Equal(t, want, got, source)
	}
}

func TestSyntaxErrorsPointAtTheMistake(t *testing.T) {
	for _, c := range []struct{ before, after, message string }{
		{"é ", "${{ a", "never closed with }}"},
		{"${{ a + ", "'b }}", "never closed with '"},
		{"a", "${{ }}", "empty"},
		{"é ${{ 'é' + ", ") }}", "unexpected token"},
		{"${{ a +", " }}", "ends too soon"},
		{"${{ 'é' + ", "uper(a) }}", `did you mean "upper"?`},
		{"${{ ", "len(a, b) }}", "len takes 1 argument, not 2"},
		{"${{ a.", "upper() }}", "is a function"},
		{"${{ now().", "Local() }}", "unknown method"},
		{"${{ ", "$env.input }}", "$env is not available"},
		{"${{ map(a, ", "#acc) }}", "only inside reduce"},
		{"${{ ", strings.Repeat("(", 40) + "a" + strings.Repeat(" ?: b)", 40) + " }}", "more than 10000 parts"},
		{"${{ ", strings.Repeat("a", 70000) + " }}", "64 KiB"},
	} {
		_, err := plan.NewTemplate(c.before + c.after)
		var mistake *plan.SyntaxError
		require.ErrorAs(t, err, &mistake, c.message)
		assert.Contains(t, mistake.Message, c.message)
		assert.Equal(t, len(c.before), mistake.Offset, c.message)
	}
}

func TestReferences(t *testing.T) {
	got, err := plan.References(`let x = "é" + x; map(a?.b["c"][i].d, .e + x)`)
	require.NoError(t, err)
	assert.Equal(t, []plan.Reference{
		{Path: []string{"x"}, Offsets: []int{15}},
		{Path: []string{"a", "b", "c"}, Offsets: []int{22, 25, 27}},
		{Path: []string{"i"}, Offsets: []int{32}},
	}, got)
}

func TestReads(t *testing.T) {
	reads := template(t, map[string]any{
		"a": "${{ steps.a.output.x + steps.a.output.y }}",
		"b": []any{"${{ steps[item].text }} ${{ input.when.Year() }}", "$${{ run.id }}"},
	}).Reads()
	assert.Equal(t, [][]string{{"input", "when"}, {"item"}, {"steps"}, {"steps", "a", "output"}}, reads)
}

func TestStatic(t *testing.T) {
	v, ok := template(t, map[string]any{"${{ key }}": "$${{ a }}", "n": uint64(1)}).Static()
	assert.True(t, ok)
	assert.Equal(t, map[string]any{"${{ key }}": "${{ a }}", "n": 1}, v)
	_, ok = template(t, []any{"${{ 1 }}"}).Static()
	assert.False(t, ok)
}

func TestStepsSurviveJSON(t *testing.T) {
	const stored = `{"name":"a","kind":"set","if":"${{ a < 1 }}","set":null,"wait":[9007199254740993,"$${{"]}`
	var step plan.Step
	require.NoError(t, json.Unmarshal([]byte(stored), &step))
	assert.False(t, step.Set.IsZero())
	assert.Equal(t, stored, encode(t, step))
}

func TestResultsShareNothing(t *testing.T) {
	env, shared := environment(t), template(t, []any{"${{ input.object }}", map[string]any{"a": 1}})
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			got, err := shared.Eval(env, noon)
			if assert.NoError(t, err) {
				for _, object := range got.([]any) {
					assert.Equal(t, 1, object.(map[string]any)["a"])
					clear(object.(map[string]any))
				}
			}
		})
	}
	group.Wait()
	assert.Equal(t, environment(t), env)
}

func TestDecode(t *testing.T) {
	assert.Equal(t, []any{3, 3, 0.5, 9007199254740993, json.Number("99999999999999999999")},
		decode(t, "\ufeff[3, 3.0, 0.5, 9007199254740993, 99999999999999999999]\r\n"))
	for text, want := range map[string]string{
		" ":                        "empty",
		"{} {}":                    "more text follows",
		`{"a":`:                    "not JSON",
		`{"b": 2e999, "a": 1e999}`: "1e999 is out of range",
		strings.Repeat("9", 1001):  "1000 digits",
		strings.Repeat("[", 600) + strings.Repeat("]", 600): "500 levels",
	} {
		_, err := plan.Decode([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}
