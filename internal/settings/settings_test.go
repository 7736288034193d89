package settings_test

import (
	"bytes"
	"io"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/settings"
)

func execute(args ...string) (*cobra.Command, error) {
	cmd := &cobra.Command{
		Version:           "1",
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return settings.BindEnv(cmd) },
		Run:               func(*cobra.Command, []string) {},
	}
	cmd.Flags().String("database-url", "", "")
	cmd.Flags().String("zone", "default", "")
	cmd.Flags().Bool("json", false, "")
	cmd.SetOut(io.Discard)
	cmd.SetErr(io.Discard)
	cmd.SetArgs(args)
	return cmd, cmd.Execute()
}

func TestAFlagComesBeforeItsVariable(t *testing.T) {
	t.Setenv("REACHFLOW_DATABASE_URL", "from-env")
	t.Setenv("REACHFLOW_ZONE", "from-env")
	t.Setenv("REACHFLOW_JSON", "")
	t.Setenv("REACHFLOW_VERSION", "1.2.3")
	cmd, err := execute("--zone", "from-flag")
	require.NoError(t, err)
	assert.Equal(t, "from-env", cmd.Flag("database-url").Value.String())
	assert.Equal(t, "from-flag", cmd.Flag("zone").Value.String())
}

func TestAWrongVariableIsNamed(t *testing.T) {
	t.Setenv("REACHFLOW_JSON", "perhaps")
	_, err := execute("--zone", "a")
	assert.ErrorContains(t, err, "REACHFLOW_JSON")
}

func TestListen(t *testing.T) {
	first, err := settings.Listen("0")
	require.NoError(t, err)
	defer func() { assert.NoError(t, first.Close()) }()
	assert.Contains(t, first.Addr().String(), "127.0.0.1:")

	_, err = settings.Listen(first.Addr().String())
	require.ErrorContains(t, err, "the port is in use")
	assert.NotContains(t, err.Error(), "\n")
	_, err = settings.Listen("localhost")
	assert.ErrorContains(t, err, "write an address like")
}

func TestLogger(t *testing.T) {
	var out bytes.Buffer
	log, err := settings.Logger(&out, "WARN", "json")
	require.NoError(t, err)
	log.Info("quiet")
	log.Warn("loud")
	assert.NotContains(t, out.String(), "quiet")
	assert.Contains(t, out.String(), `"msg":"loud"`)

	_, err = settings.Logger(&out, "loud", "text")
	assert.ErrorContains(t, err, "not a log level")
	_, err = settings.Logger(&out, "info", "xml")
	assert.ErrorContains(t, err, "not a log format")
}
