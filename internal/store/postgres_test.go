package store_test

import (
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/store"
	"github.com/reachflow/reachflow/internal/testenv"
)

func TestProcessesMigrateTogetherAndRefuseNewerTables(t *testing.T) {
	t.Parallel()
	url := testenv.Postgres(t)
	var processes sync.WaitGroup
	for range 3 {
		processes.Go(func() {
			if s, err := store.OpenPostgres(t.Context(), url); assert.NoError(t, err) {
				assert.NoError(t, s.Close())
			}
		})
	}
	processes.Wait()

	conn := must(pgx.Connect(t.Context(), url))
	must(conn.Exec(t.Context(), `INSERT INTO reachflow_migrations (version_id, is_applied) VALUES (9999, TRUE)`))
	require.NoError(t, conn.Close(t.Context()))
	_, err := store.OpenPostgres(t.Context(), url)
	assert.ErrorContains(t, err, "a newer Reachflow")
}

func TestAnOutageIsUnavailableAndPasses(t *testing.T) {
	t.Parallel()
	ctx, server := t.Context(), testenv.OwnPostgres(t)
	writer, watcher := openPostgres(t, server.URL), openPostgres(t, server.URL)
	run := newRun(t, writer, "1")
	changed, stop := watcher.WatchRun("1")
	defer stop()

	server.Stop()
	assert.ErrorIs(t, writer.SaveJournal(ctx, protocol.Journal{Run: run}), fault.Unavailable)
	_, err := watcher.Run(ctx, ns, "1")
	assert.ErrorIs(t, err, fault.Unavailable)
	assert.ErrorIs(t, writer.Ping(ctx), fault.Unavailable)
	_, err = store.OpenPostgres(ctx, server.URL)
	assert.ErrorIs(t, err, fault.Unavailable)

	server.Start()
	require.Eventually(t, func() bool { return writer.Ping(ctx) == nil }, 30*time.Second, 10*time.Millisecond)
	// More signals than the watcher's reconnections can account for.
	for revision := range 5 {
		saveSteps(t, writer, run, record("a", 1, revision, protocol.Running))
		awaitSignal(t, changed)
	}
	assert.Len(t, story(t, watcher, "1"), 6)
}
