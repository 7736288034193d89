package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reachflow/reachflow/internal/plan"
)

func anyExpression(t *rapid.T, depth int) string {
	pick := func(choices string) string { return rapid.SampledFrom(strings.Fields(choices)).Draw(t, "choice") }
	if depth == 0 {
		return pick(`input.list input.object input.rows input.name input.huge input.none # #index nil true 0 -1 2 1.5 1e300
			9223372036854775807 "" "desc" [] {} now() duration("1h") timezone("UTC") now().Month()`)
	}
	part := func() string { return "(" + anyExpression(t, rapid.IntRange(0, depth-1).Draw(t, "depth")) + ")" }
	switch pick("call call call operator access method") {
	case "operator":
		return part() + " " + pick("+ - * / % ** == < >= in .. ?? && matches contains") + " " + part()
	case "access":
		return part() + fmt.Sprintf(pick("[%s] ?.[%s] [%s:] ?.[:%s]"), part())
	case "method":
		return part() + strings.ReplaceAll(pick(".Add(_) ?.Format(_) .In(_) .Round(_) .String() .Unix()"), "_", part())
	}
	args := make([]string, rapid.IntRange(1, 3).Draw(t, "arguments"))
	for i := range args {
		args[i] = part()
	}
	return pick(strings.Join(plan.Functions(), " ")) + "(" + strings.Join(args, ", ") + ")"
}

// Whatever is written, the outcome repeats, survives a trip through JSON, and
// is never a Go panic passed off as a message.
func TestAnyExpressionHasOnePlainOutcome(t *testing.T) {
	sources := rapid.Custom(func(t *rapid.T) string { return "${{ map([2], " + anyExpression(t, 2) + ") }}" })
	env, values := environment(t), 0
	for seed := range 20_000 {
		source := sources.Example(seed)
		compiled, err := plan.NewTemplate(source)
		if err != nil {
			require.ErrorAs(t, err, new(*plan.SyntaxError), source)
			continue
		}
		got, err := compiled.Eval(env, noon)
		again, errAgain := compiled.Eval(env, noon)
		require.Equal(t, got, again, source)
		require.Equal(t, err, errAgain, source)
		if err != nil {
			for _, leak := range []string{"runtime error", "interface", "reflect", "invalid operation", "%!"} {
				require.NotContains(t, err.Error(), leak)
			}
			continue
		}
		values++
		require.Equal(t, got, decode(t, encode(t, got)), source)
	}
	require.Greater(t, values, 500, "most of these mix their types, but enough must give a value")
	require.Equal(t, environment(t), env)
}
