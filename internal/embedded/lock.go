package embedded

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Lock claims a data folder, and makes it if it is missing. The claim ends with
// unlock or with the process, however that ends. Keep unlock until then: a
// claim that nothing refers to is garbage-collected.
func Lock(dataDir string) (unlock func() error, err error) {
	if err := makeDataDir(dataDir); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dataDir, "lock"))
	held, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("locking the data folder %s: %w", dataDir, err)
	}
	if !held {
		return nil, fmt.Errorf("the data folder %s is in use by another reachflow; stop that one, or choose another folder", dataDir)
	}
	return lock.Unlock, nil
}

// makeDataDir keeps the folder private, since histories hold runs' inputs and outputs.
func makeDataDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("making the data folder %q: %w", dir, err)
	}
	return nil
}
