package embedded

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/testenv"
)

const anyPort = "127.0.0.1:0"

func TestMain(m *testing.M) {
	if dir := os.Getenv("EMBEDDED_SERVE"); dir != "" {
		if err := serveUntilKilled(dir); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
		os.Exit(1)
	}
	os.Exit(testenv.Run(m))
}

func serveUntilKilled(dir string) error {
	unlock, err := Lock(dir)
	if err != nil {
		return err
	}
	stack, err := Start(context.Background(), Config{DataDir: dir, Listen: anyPort, NoUI: true})
	if err != nil {
		return err
	}
	fmt.Println(stack.Address)
	// Standard input ends if the test dies first.
	_, _ = io.Copy(io.Discard, os.Stdin)
	return unlock()
}

// dataDir is not t.TempDir, which fails a test on Windows for the files that Temporal keeps open.
func dataDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "reachflow-embedded-")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return filepath.Join(dir, "100% my #1 data")
}

func start(t *testing.T, c Config) *Stack {
	c.Listen, c.UIListen, c.Log = anyPort, anyPort, slog.New(slog.NewTextHandler(t.Output(), nil))
	began := time.Now()
	stack, err := Start(t.Context(), c)
	require.NoError(t, err)
	t.Log("started in", time.Since(began))
	t.Cleanup(func() {
		began := time.Now()
		require.NoError(t, stack.Stop())
		t.Log("stopped in", time.Since(began))
	})
	return stack
}

func dial(t *testing.T, address string) client.Client {
	c, err := client.Dial(client.Options{HostPort: address, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

func nap(ctx workflow.Context) (time.Duration, error) {
	began := workflow.Now(ctx)
	err := workflow.Sleep(ctx, 50*time.Millisecond)
	return workflow.Now(ctx).Sub(began), err
}

func beginNap(t *testing.T, address string) {
	_, err := dial(t, address).ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{ID: "first", TaskQueue: "naps"}, nap)
	require.NoError(t, err)
}

func finishNap(t *testing.T, address string) {
	c := dial(t, address)
	w := worker.New(c, "naps", worker.Options{})
	w.RegisterWorkflow(nap)
	require.NoError(t, w.Start())
	defer w.Stop()
	var slept time.Duration
	require.NoError(t, c.GetWorkflow(t.Context(), "first", "").Get(t.Context(), &slept))
	require.GreaterOrEqual(t, slept, 50*time.Millisecond)
	t.Log("a timer of 50ms took", slept)
}

func get(url string) string {
	response, err := http.Get(url)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func requireListed(t *testing.T, stack *Stack) {
	require.Eventually(t, func() bool {
		return strings.Contains(get(stack.UIURL+"/api/v1/namespaces/default/workflows"), "WORKFLOW_EXECUTION_STATUS_COMPLETED")
	}, time.Minute, 20*time.Millisecond)
}

func TestARunOnSQLiteOutlastsAKill(t *testing.T) {
	// Temporal would refuse to start with this exporter.
	t.Setenv("OTEL_TRACES_EXPORTER", "console")
	dir := dataDir(t)
	child := exec.CommandContext(t.Context(), os.Args[0])
	child.Env, child.Stderr = append(os.Environ(), "EMBEDDED_SERVE="+dir), os.Stderr
	_, err := child.StdinPipe()
	require.NoError(t, err)
	out, err := child.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	address, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	beginNap(t, strings.TrimSpace(address))
	_, err = Lock(dir)
	require.ErrorContains(t, err, "in use by another reachflow")
	require.NoError(t, child.Process.Kill())
	require.Error(t, child.Wait())

	unlock, err := Lock(dir)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, unlock()) })
	stack := start(t, Config{DataDir: dir})
	finishNap(t, stack.Address)
	requireListed(t, stack)
	require.FileExists(t, filepath.Join(dir, "temporal.db-wal"))
	require.Equal(t, "console", os.Getenv("OTEL_TRACES_EXPORTER"))
	require.Contains(t, get(stack.UIURL), "<html")
	require.Contains(t, get(stack.UIURL+"/api/v1/namespaces/default"), `"2592000s"`)
	require.Contains(t, get(stack.UIURL+"/api/v1/settings"), `"DisableNewsFetch":true`)
}

func TestARunOnPostgresOutlastsAStop(t *testing.T) {
	url := testenv.Postgres(t)
	first := start(t, Config{DatabaseURL: url, NoUI: true})
	require.Empty(t, first.UIURL)
	beginNap(t, first.Address)
	require.NoError(t, first.Stop())

	second := start(t, Config{DatabaseURL: url})
	finishNap(t, second.Address)
	requireListed(t, second)
}

func TestAnAddressIsRefusedInOneLine(t *testing.T) {
	busy, err := net.Listen("tcp", anyPort)
	require.NoError(t, err)
	defer busy.Close()
	dir := dataDir(t)
	for address, want := range map[string]string{
		busy.Addr().String(): "cannot listen on " + busy.Addr().String(),
		"7233":               "not a host and a port",
		"localhost:70000":    "not a host and a port",
	} {
		for _, c := range []Config{{DataDir: dir, Listen: address, NoUI: true}, {DataDir: dir, UIListen: address}} {
			_, err := Start(t.Context(), c)
			require.ErrorContains(t, err, want)
			require.NotContains(t, err.Error(), "\n")
		}
	}
	_, err = parseLoopback("0.0.0.0:7233")
	require.ErrorContains(t, err, "not on loopback")

	other, err := reserve("", addressOf(busy).Port())
	require.NoError(t, err)
	defer other.Close()
	require.NotEqual(t, addressOf(busy), addressOf(other))
}

func TestAPortLostWhileBuildingIsAnError(t *testing.T) {
	busy, err := net.Listen("tcp", anyPort)
	require.NoError(t, err)
	defer busy.Close()
	stores, err := prepareStores(t.Context(), Config{DataDir: dataDir(t)})
	require.NoError(t, err)
	addresses := map[string]netip.AddrPort{frontendService: addressOf(busy)}
	for _, name := range innerServices {
		addresses[name] = addressOf(busy)
	}
	_, err = buildServices(serverOptions(stores, addresses, &logger{to: slog.New(slog.DiscardHandler)}))
	require.ErrorIs(t, err, errFatal)
	require.ErrorContains(t, err, busy.Addr().String())
}
