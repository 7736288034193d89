package dev

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/reachflow/reachflow/internal/secrets"
)

// masterKey reads the data folder's key, and makes one the first time. The caller holds the folder's lock.
func masterKey(dataDir string) (string, error) {
	path := filepath.Join(dataDir, "master.key")
	key, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(key) == 0 {
		key = []byte(secrets.NewKey() + "\n")
		err = os.WriteFile(path, key, 0o600)
	}
	if err == nil {
		err = secrets.CheckKeys(string(key))
	}
	if err != nil {
		return "", fmt.Errorf("using %s: %w", path, err)
	}
	return string(key), nil
}
