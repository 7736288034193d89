package main

import (
	"bufio"
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/a2a"
)

func TestServesAtThePrintedURLUntilStopped(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	printed, out := io.Pipe()
	cmd := command()
	cmd.SetArgs([]string{"--listen", "127.0.0.1:0", "--only", "kb"})
	cmd.SetOut(out)
	done := make(chan error, 1)
	go func() {
		done <- cmd.ExecuteContext(ctx)
		_ = out.Close()
	}()
	line, err := bufio.NewReader(printed).ReadString('\n')
	require.NoError(t, err)

	client := a2a.NewClient(a2a.ClientOptions{})
	card, err := client.FetchCard(ctx, strings.TrimSpace(line))
	require.NoError(t, err)
	require.Equal(t, "kb", card.Name)
	client.Close()
	stop()
	require.NoError(t, <-done)
}

func TestUnknownAgentListsTheChoices(t *testing.T) {
	_, err := choose([]string{"kbb"})
	require.ErrorContains(t, err, `no agent "kbb"; choose among intent, classifier, kb`)
}
