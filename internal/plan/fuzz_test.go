package plan_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/plan"
)

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{
		"plain", "$${{ kept }}", "${{ input.n + 1 }}", "é ${{ input.list[-1] }} and ${{ input.gone?.a ?? '}}' }}",
		"${{ input.list | filter(# > 1) | map({n: #}) }}", "${{ let a = 1..3; majority(a).share }}", "${{ now().Year() }}", "${{ (",
	} {
		f.Add(seed)
	}
	env := map[string]any{"input": map[string]any{"n": 2, "list": []any{1, 2, 3}}}
	f.Fuzz(func(t *testing.T, source string) {
		template, err := plan.NewTemplate(source)
		if err != nil {
			require.NotEmpty(t, err.Error())
			return
		}
		first, firstErr := template.Eval(env, time.Unix(0, 0))
		second, secondErr := template.Eval(env, time.Unix(0, 0))
		require.Equal(t, firstErr, secondErr)
		require.Equal(t, first, second)
	})
}
