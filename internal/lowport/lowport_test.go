package lowport

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPortsDifferAndAreLow(t *testing.T) {
	ports, err := Free(100)
	require.NoError(t, err)
	slices.Sort(ports)
	require.Len(t, slices.Compact(ports), 100)
	require.Greater(t, ports[0], 1023)
	require.LessOrEqual(t, ports[99], math.MaxInt16)
}
