package cli

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/internal/files"
)

func upload(ctx context.Context, c *client.Client, path string) (client.File, error) {
	f, err := os.Open(path)
	if err != nil {
		return client.File{}, Usagef("reading %s: %w", path, cause(err))
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, files.MaxBytes+1))
	if err != nil {
		return client.File{}, Usagef("reading %s: %w", path, cause(err))
	}
	if len(data) > files.MaxBytes {
		return client.File{}, Usagef("%s is larger than the limit of %d MiB", path, files.MaxBytes>>20)
	}
	return c.UploadFile(ctx, filepath.Base(path), "", data)
}

// uploadAll gives a JSON list of the files' values, or nil for no paths.
func uploadAll(ctx context.Context, c *client.Client, paths []string) (json.RawMessage, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	uploaded := make([]client.File, len(paths))
	for i, path := range paths {
		var err error
		if uploaded[i], err = upload(ctx, c, path); err != nil {
			return nil, err
		}
	}
	return json.Marshal(uploaded)
}

// uploadFields puts a file's value in place of each @PATH that is given for a
// file. In any other field an @ is text, so that a handle never sends a file.
func uploadFields(ctx context.Context, c *client.Client, fields []field, schema json.RawMessage) error {
	root := newShape(schema)
	for _, f := range fields {
		if s := root.at(f.key); !s.takesFile() && !s.under("items").takesFile() {
			continue
		}
		for i, value := range f.values {
			path, ok := strings.CutPrefix(value, "@")
			if !ok {
				if !json.Valid([]byte(value)) {
					return Usagef("-i %s takes a file; write %s=@%s", f.key, f.key, value)
				}
				continue
			}
			file, err := upload(ctx, c, path)
			if err != nil {
				return err
			}
			encoded, err := json.Marshal(file)
			if err != nil {
				return err
			}
			f.values[i] = string(encoded)
		}
	}
	return nil
}

// at follows the dots of a key as setField does.
func (s shape) at(key string) shape {
	if name, rest, nested := strings.Cut(key, "."); nested && !s.declares(key) {
		return s.field(name).at(rest)
	}
	return s.field(key)
}

func (s shape) takesFile() bool {
	return s.declares("url") && s.declares("media_type") && !slices.Contains(s.types(), "string")
}
