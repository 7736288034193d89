package yamltree_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/yamltree"
)

func TestWhatPastingAddsIsNamed(t *testing.T) {
	for source, cause := range map[string]string{
		"```yaml\nname: a\n```\n":                    "Markdown code fence",
		"name:\u00a0a\nurl:\u00a0b\nsteps:\n  - c\n": "no-break space",
	} {
		problems := yamltree.Parse([]byte(source)).Problems
		require.Len(t, problems, 1)
		require.Contains(t, problems[0].Message, cause)
	}
}
