// Command agents serves the support sample's agents, each under /NAME.
package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/reachflow/reachflow/agent"
	"github.com/reachflow/reachflow/internal/settings"
	"github.com/reachflow/reachflow/samples/support"
)

const shutdownGrace = 5 * time.Second

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := command().ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}

func command() *cobra.Command {
	var listen string
	var only []string
	cmd := &cobra.Command{
		Use:          "agents",
		Short:        "Serve the support sample's A2A agents, and print the URL of each",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			agents, err := choose(only)
			if err != nil {
				return err
			}
			return serve(cmd.Context(), listen, agents, cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:9001", "the address to serve on")
	cmd.Flags().StringSliceVar(&only, "only", nil, "serve just the agents with these names")
	return cmd
}

func choose(only []string) ([]agent.Agent, error) {
	var names []string
	var chosen []agent.Agent
	for _, a := range support.Agents() {
		names = append(names, a.Name)
		if len(only) == 0 || slices.Contains(only, a.Name) {
			chosen = append(chosen, a)
		}
	}
	for _, name := range only {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no agent %q; choose among %s", name, strings.Join(names, ", "))
		}
	}
	return chosen, nil
}

func serve(ctx context.Context, address string, agents []agent.Agent, out io.Writer) error {
	listener, err := settings.Listen(address)
	if err != nil {
		return err
	}
	defer listener.Close()
	mux := http.NewServeMux()
	for _, a := range agents {
		handler, err := a.Handler()
		if err != nil {
			return err
		}
		mux.Handle("/"+a.Name, handler)
		mux.Handle("/"+a.Name+"/", handler)
		_, _ = fmt.Fprintf(out, "http://%s/%s\n", listener.Addr(), a.Name)
	}
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}
