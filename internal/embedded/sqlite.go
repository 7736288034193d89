package embedded

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"

	"go.temporal.io/server/common/config"
	sqliteplugin "go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	"go.temporal.io/server/schema"
	sqliteschema "go.temporal.io/server/schema/sqlite"
	"golang.org/x/mod/semver"
	_ "modernc.org/sqlite" // the driver "sqlite"
)

// sqliteFile is one of Temporal's two databases. They are two files so that
// the UI's lists do not queue with runs for the one connection to each.
type sqliteFile struct {
	name    string
	scripts string // a folder of schema.Assets
	version string
}

var (
	mainFile       = sqliteFile{"temporal.db", "sqlite/v3/temporal", sqliteschema.Version}
	visibilityFile = sqliteFile{"temporal-visibility.db", "sqlite/v3/visibility", sqliteschema.VisibilityVersion}
)

func prepareSQLite(ctx context.Context, dir string) (main, visibility *config.SQL, err error) {
	if err := makeDataDir(dir); err != nil {
		return nil, nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, nil, err
	}
	if main, err = mainFile.prepare(ctx, dir); err != nil {
		return nil, nil, err
	}
	visibility, err = visibilityFile.prepare(ctx, dir)
	return main, visibility, err
}

func (f sqliteFile) prepare(ctx context.Context, dir string) (*config.SQL, error) {
	file := filepath.Join(dir, f.name)
	// The name becomes part of a URI, in which ?, # and % have meanings.
	name := (&url.URL{Path: filepath.ToSlash(file)}).EscapedPath()
	if err := f.migrate(ctx, name); err != nil {
		return nil, fmt.Errorf("opening %s: %w", file, err)
	}
	return &config.SQL{
		PluginName:   sqliteplugin.PluginName,
		DatabaseName: name,
		// With these a killed process loses nothing, and a power cut at most the last commits.
		ConnectAttributes: map[string]string{"mode": "rw", "journal_mode": "wal", "synchronous": "normal", "busy_timeout": "10000"},
	}, nil
}

// migrate creates or upgrades the schema and records its version, which Temporal does
// not do for SQLite. It is one transaction, so a failure or a kill changes nothing.
func (f sqliteFile) migrate(ctx context.Context, name string) error {
	db, err := sql.Open("sqlite", "file:"+name)
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()

	if _, err := tx.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS reachflow_schema (version TEXT NOT NULL)`); err != nil {
		return err
	}
	var found string
	if err := tx.QueryRowContext(ctx, `SELECT version FROM reachflow_schema`).Scan(&found); err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if found == f.version {
		return nil
	}
	scripts, err := f.scriptsFrom(found)
	if err != nil {
		return err
	}
	for _, script := range scripts {
		text, err := fs.ReadFile(schema.Assets(), script)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, string(text)); err != nil {
			return fmt.Errorf("bringing it to Temporal's schema %s: %w; choose another data folder", f.version, err)
		}
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM reachflow_schema; INSERT INTO reachflow_schema VALUES (?)`, f.version); err != nil {
		return err
	}
	return tx.Commit()
}

// scriptsFrom lists the scripts that lead from a version, or from "" for an empty file, to today's.
func (f sqliteFile) scriptsFrom(found string) ([]string, error) {
	if found == "" {
		return []string{path.Join(f.scripts, "schema.sql")}, nil
	}
	if semver.Compare("v"+found, "v"+f.version) > 0 {
		return nil, fmt.Errorf("it has Temporal's schema %s, and this Reachflow knows only %s; upgrade Reachflow, or choose another data folder", found, f.version)
	}
	steps, err := fs.Glob(schema.Assets(), path.Join(f.scripts, "versioned", "v*"))
	if err != nil {
		return nil, err
	}
	slices.SortFunc(steps, func(a, b string) int { return semver.Compare(path.Base(a), path.Base(b)) })
	done := slices.Index(steps, path.Join(f.scripts, "versioned", "v"+found))
	if done < 0 {
		return nil, fmt.Errorf("it has Temporal's schema %q, from which there is no upgrade to %s; use the Reachflow that wrote it, or choose another data folder", found, f.version)
	}
	var scripts []string
	for _, step := range steps[done+1:] {
		text, err := fs.ReadFile(schema.Assets(), path.Join(step, "manifest.json"))
		if err != nil {
			return nil, err
		}
		var manifest struct{ SchemaUpdateCqlFiles []string }
		if err := json.Unmarshal(text, &manifest); err != nil {
			return nil, fmt.Errorf("reading the manifest of %s: %w", step, err)
		}
		for _, script := range manifest.SchemaUpdateCqlFiles {
			scripts = append(scripts, path.Join(step, script))
		}
	}
	return scripts, nil
}
