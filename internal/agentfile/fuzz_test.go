package agentfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/agentfile"
)

func FuzzParse(f *testing.F) {
	files, err := filepath.Glob("../../samples/*/*.agent.yaml")
	require.NoError(f, err)
	require.NotEmpty(f, files)
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(f, err)
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		if file, found := agentfile.Parse(source, "a.agent.yaml"); file == nil {
			require.NotEmpty(t, found, "a file is never refused without a reason")
		}
	})
}
