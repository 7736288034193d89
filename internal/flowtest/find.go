package flowtest

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/reachflow/reachflow/internal/yamltree"
)

// Find lists the *.test.yaml files under a folder, outside hidden folders and node_modules.
func Find(dir string) ([]string, error) { return find(dir, "test", true) }

// find takes .yml too, and any letter case.
func find(dir, kind string, deep bool) (paths []string, _ error) {
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == "." {
			return err
		}
		base := strings.ToLower(entry.Name())
		hidden := strings.HasPrefix(base, ".") || base == "node_modules"
		switch {
		case entry.IsDir() && (hidden || !deep || err != nil):
			return fs.SkipDir
		case !entry.IsDir() && !hidden && (strings.HasSuffix(base, "."+kind+".yaml") || strings.HasSuffix(base, "."+kind+".yml")):
			paths = append(paths, filepath.Join(dir, name))
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("looking for %s files in %s: %w", kind, dir, err)
	}
	return paths, nil
}

// readSource reads only enough of a file that is too large for its parser to refuse it.
func readSource(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(f, yamltree.MaxBytes+1))
}
