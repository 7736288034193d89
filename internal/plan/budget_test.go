package plan_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/plan"
)

const (
	withShared = `let x = reduce(1..60, [#acc, #acc], 1); `
	withText   = `let s = repeat("é", 100000); `
	withObject = `let o = fromPairs(map(1..5000, [#, #])); `
)

var runaways = map[string]string{
	"nested loops":  `let r = 1..1000; count(r, count(r, count(r, true) > 0) > 0)`,
	"range":         `len(-9223372036854775807..9223372036854775807)`,
	"doubling text": `len(reduce(1..60, #acc + #acc, "x"))`,
	"doubling list": `len(reduce(1..60, concat(#acc, #acc), [1]))`,
	"repeat":        `repeat("abc", 9223372036854775807)`,
	"replace":       withText + `replace(s, "", s)`,
	"join":          withText + `join(1..10000, s)`,
	"upper":         withText + `count(1..9999, upper(s) == "")`,
	"length":        withText + `count(1..9999, len(s) == 0)`,
	"split":         withText + `count(1..9999, split(s, "") == nil)`,
	"index":         withText + `count(1..9999, s[5] == "")`,
	"slice":         withText + `count(1..9999, s[5:] == "")`,
	"trim":          withText + `trim(s, repeat("è", 100000) + "é")`,
	"pattern":       withText + `count(1..9999, s matches "(é|.)*é*.*[xy]")`,
	"many patterns": `count(1..9999, "a" matches "(?i)\\pL{99}" + string(#))`,
	"shared result": withShared + `x`,
	"shared equal":  withShared + `x == x`,
	"shared text":   withShared + `string(x)`,
	"shared flat":   withShared + `max(x)`,
	"shared uniq":   withShared + `uniq([x])`,
	"shared key":    withShared + `{(x): 1}`,
	"keys":          withObject + `count(1..9999, keys(o) == nil)`,
	"merge":         withObject + `count(1..9999, merge(o, o) == nil)`,
	"sort":          `let r = map(1..9999, # * 7919 % 10007); count(r, sort(r) == nil)`,
	"in":            `let r = 1..9999; count(r, 0 in r)`,
	"big integers":  `let n = 9 ** 500; count(1..99999, n * n > n)`,
	"dates":         `count(1..99999, date("Mon, 02 Jan 2006 15:04:05 MST").Year() > 0)`,
	"JSON":          `let j = toJSON(1..9999); count(1..9999, fromJSON(j) == nil)`,
}

func TestRunawaysAreStoppedTheSameWayEachTime(t *testing.T) {
	for name, source := range runaways {
		t.Run(name, func(t *testing.T) {
			_, err := evaluate(t, source)
			require.ErrorIs(t, err, plan.ErrOverBudget)
			_, again := evaluate(t, source)
			assert.Equal(t, err, again)
		})
	}
}

func TestEvalLargeTakesWhatEvalRefuses(t *testing.T) {
	env := map[string]any{"text": strings.Repeat("x", 5<<20)}
	large := template(t, []any{"${{ text }}", "${{ sum(1..200000) }}"})

	_, err := large.Eval(env, noon)
	var failure *plan.Error
	require.ErrorAs(t, err, &failure)
	assert.Equal(t, plan.TooLarge, failure.Type)
	assert.ErrorIs(t, err, plan.ErrOverBudget)

	got, err := large.EvalLarge(env, noon)
	require.NoError(t, err)
	assert.Equal(t, []any{env["text"], 20000100000}, got)

	_, err = template(t, "${{ map(1..20, text) }}").EvalLarge(env, noon)
	assert.ErrorContains(t, err, "larger than the limit of 64 MiB")
}

func TestOneBudgetCoversTheWholeTemplate(t *testing.T) {
	const part = "${{ count(1..20000, # > 0) }}"
	_, err := template(t, part).Eval(nil, noon)
	require.NoError(t, err)
	_, err = template(t, strings.Repeat(part, 50)).Eval(nil, noon)
	assert.ErrorIs(t, err, plan.ErrOverBudget)
}

// BenchmarkRunaways shows the longest that Eval can hold up workflow code.
func BenchmarkRunaways(b *testing.B) {
	for name, source := range runaways {
		b.Run(name, func(b *testing.B) {
			runaway := template(b, "${{ "+source+" }}")
			b.ReportAllocs()
			for b.Loop() {
				_, err := runaway.Eval(nil, noon)
				require.Error(b, err)
			}
		})
	}
}
