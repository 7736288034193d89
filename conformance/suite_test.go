package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/flowtest"
)

func TestSuite(t *testing.T) {
	files, err := filepath.Glob("testdata/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		line := 1
		for document := range strings.SplitSeq(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n---\n") {
			// Blank lines in front keep the file's line numbers in messages.
			source := strings.Repeat("\n", line-1) + document + "\n"
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(file), line), func(t *testing.T) {
				t.Parallel()
				report, err := flowtest.Run(t.Context(), []byte(source), t.TempDir())
				require.NoError(t, err)
				require.NotEmpty(t, report.Tests)
				for _, result := range report.Tests {
					t.Run(result.Name, func(t *testing.T) {
						for _, failure := range result.Failures {
							t.Error(failure)
						}
					})
				}
			})
			line += strings.Count(document, "\n") + 2
		}
	}
}
