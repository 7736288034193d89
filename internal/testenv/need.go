// Package testenv gives tests the outside programs that they need. It does not
// link the Temporal server, so a test that uses it stays quick to build.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

// NoSkip names the variable that turns a missing program from a skip into a failure.
const NoSkip = "REACHFLOW_TEST_NO_SKIP"

// Need returns the path of a program. If it is not installed the test is
// skipped, or fails when NoSkip is set.
func Need(t testing.TB, program string) (path string) {
	t.Helper()
	if path, err := exec.LookPath(program); err == nil {
		return path
	}
	// Debian keeps PostgreSQL's server programs off PATH. The pattern is the only cause of an error.
	if found, _ := filepath.Glob(filepath.Join("/usr/lib/postgresql/*/bin", program)); len(found) > 0 {
		return slices.MaxFunc(found, func(a, b string) int { return majorVersion(a) - majorVersion(b) })
	}
	if os.Getenv(NoSkip) != "" {
		t.Fatalf("needs %s, which is not installed, and %s is set", program, NoSkip)
	} else {
		t.Skipf("needs %s, which is not installed", program)
	}
	return ""
}

// majorVersion reads N from .../N/bin/program, and is 0 for any other path.
func majorVersion(path string) int {
	n, _ := strconv.Atoi(filepath.Base(filepath.Dir(filepath.Dir(path))))
	return n
}
