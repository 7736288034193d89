package plan_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/plan"
)

func TestATypeNameInAnyLetterCase(t *testing.T) {
	for _, written := range []string{"String", "INTEGER?", "File[]", "Any[]?"} {
		want, wantOptional, err := plan.FieldType(strings.ToLower(written))
		require.NoError(t, err)
		got, optional, err := plan.FieldType(written)
		require.NoError(t, err)
		require.Equal(t, want, got)
		require.Equal(t, wantOptional, optional)
	}
	_, _, err := plan.FieldType("Int")
	require.ErrorContains(t, err, `unknown type "Int"`)
	require.ErrorContains(t, err, `did you mean "integer"?`)
}
