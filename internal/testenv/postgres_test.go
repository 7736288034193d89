package testenv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) { os.Exit(Run(m)) }

func execute(url, statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	_, err = conn.Exec(ctx, statement)
	return err
}

// rerun runs one test in a process of its own, where inChild is true.
func rerun(t *testing.T, env ...string) (string, error) {
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(append(os.Environ(), "TESTENV_CHILD=1"), env...)
	out, err := cmd.Output()
	return string(out), err
}

func inChild() bool { return os.Getenv("TESTENV_CHILD") != "" }

func TestEachDatabaseIsEmpty(t *testing.T) {
	t.Parallel()
	first, second := Postgres(t), Postgres(t)
	require.NoError(t, execute(first, "CREATE TABLE a (n int)"))
	require.NoError(t, execute(second, "CREATE TABLE a (n int)"))
	require.ErrorContains(t, execute(first, "CREATE TABLE a (n int)"), "already exists")
}

func TestDataOutlastsAnOutage(t *testing.T) {
	t.Parallel()
	server := OwnPostgres(t)
	require.NoError(t, execute(server.URL, "CREATE TABLE a (n int)"))
	server.Stop()
	require.Error(t, execute(server.URL, "SELECT 1"))
	server.Start()
	require.NoError(t, execute(server.URL, "SELECT n FROM a"))
}

func TestServerDiesWithTheTestBinary(t *testing.T) {
	t.Parallel()
	if inChild() {
		server := OwnPostgres(t)
		fmt.Printf("|%s|%s|", server.URL, server.cluster.dir)
		os.Exit(3)
	}
	if runtime.GOOS == "windows" {
		t.Skip("needs /bin/sh")
	}
	Need(t, "initdb")
	out, err := rerun(t)
	require.ErrorContains(t, err, "exit status 3")
	parts := strings.Split(out, "|")
	require.Len(t, parts, 4)
	require.Eventually(t, func() bool {
		_, err := os.Stat(parts[2])
		return os.IsNotExist(err)
	}, time.Minute, 20*time.Millisecond)
	require.Error(t, execute(parts[1], "SELECT 1"))
}

func TestAMissingProgramSkipsOrFails(t *testing.T) {
	if inChild() {
		Need(t, "no-such-program")
		return
	}
	out, err := rerun(t, NoSkip+"=")
	require.NoError(t, err)
	require.Contains(t, out, "--- SKIP")
	require.Contains(t, out, "needs no-such-program")

	out, err = rerun(t, NoSkip+"=1")
	require.Error(t, err)
	require.Contains(t, out, "needs no-such-program")
}
