package embedded

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/server/schema"
)

func TestAnOlderSchemaIsUpgradedAndOthersAreRefused(t *testing.T) {
	dir := t.TempDir()
	prepare := func() error {
		_, err := mainFile.prepare(t.Context(), dir)
		return err
	}
	require.NoError(t, prepare())
	db, err := sql.Open("sqlite", filepath.Join(dir, mainFile.name))
	require.NoError(t, err)
	defer db.Close()
	execute := func(statement string) {
		_, err := db.Exec(statement)
		require.NoError(t, err)
	}

	execute(`DROP TABLE current_chasm_executions; DROP TABLE tasks_v2; DROP TABLE task_queues_v2; UPDATE reachflow_schema SET version = '0.9'`)
	require.NoError(t, prepare())
	require.NoError(t, prepare())
	execute(`SELECT 1 FROM current_chasm_executions, tasks_v2`)

	execute(`UPDATE reachflow_schema SET version = '0.100'`)
	require.ErrorContains(t, prepare(), "upgrade Reachflow")
	execute(`UPDATE reachflow_schema SET version = '0.0'`)
	require.ErrorContains(t, prepare(), "no upgrade")
}

// Temporal ships no upgrade scripts for this schema, and nothing makes it raise the version with a change.
func TestTheVisibilitySchemaIsTheOneThatItsVersionNames(t *testing.T) {
	text, err := fs.ReadFile(schema.Assets(), visibilityFile.scripts+"/schema.sql")
	require.NoError(t, err)
	sum := sha256.Sum256(text)
	require.Equal(t, "0.1 d0044d38916c", fmt.Sprintf("%s %x", visibilityFile.version, sum[:6]),
		"the schema has changed: give visibilityFile a new version, and existing data folders a way to it")
}
