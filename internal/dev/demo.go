package dev

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/reachflow/reachflow/agent"
	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/internal/cli"
	"github.com/reachflow/reachflow/internal/cli/screen"
	"github.com/reachflow/reachflow/samples/support"
)

// Demo makes the demo command.
func Demo(inv *cli.Invocation) *cobra.Command {
	var s stack
	var stay bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run the support sample in one process, and print its output",
		Long: `Run the support sample's flow, with its agents, Temporal, a server and a worker in one process.
At a terminal it then stays up, so that you can look at the run. Otherwise it exits.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			s.anyPort = !cmd.Flags().Changed("listen")
			if !cmd.Flags().Changed("stay") {
				stay = screen.IsTerminal(inv.Stdin) && screen.IsTerminal(inv.Stdout)
			}
			if s.dataDir == "" {
				if s.dataDir, err = os.MkdirTemp("", "reachflow-demo-"); err != nil {
					return fmt.Errorf("making a data folder: %w; name one with --data-dir", err)
				}
				defer func() {
					if err := os.RemoveAll(s.dataDir); err != nil {
						inv.Notef("warning: the temporary folder is left behind: %v", err)
					}
				}()
			}
			agents, stopAgents, err := serveAgents(support.Agents())
			if err != nil {
				return err
			}
			defer stopAgents()
			return s.run(cmd.Context(), inv, func(ctx context.Context, c *client.Client, at addresses) error {
				run, err := startSample(ctx, c, agents)
				if err != nil {
					return err
				}
				at.announce(inv, cmd)
				inv.Notef("input: %s", screen.Brief(string(support.DemoInput), 200))
				if err := inv.Follow(ctx, c, run); err != nil {
					return err
				}
				if !stay {
					inv.Notef("The demo is stopping. With --stay, these addresses stay up.")
					return nil
				}
				inv.Notef("Try your own message:")
				inv.Notef(`  reachflow%s run %s -i message="I want to talk to a person"`, reachFlags(inv, at), run.Flow)
				inv.Notef("Ready. Ctrl-C stops.")
				<-ctx.Done()
				return nil
			})
		},
	}
	s.addFlags(cmd)
	cmd.Flags().StringVar(&s.dataDir, "data-dir", "", "the `DIR` that keeps the demo's runs (default: a temporary one)")
	cmd.Flags().BoolVar(&stay, "stay", false, "stay up after the run (default: only at a terminal)")
	return cmd
}

// reachFlags gives the flags that another reachflow needs to reach this one.
func reachFlags(inv *cli.Invocation, at addresses) (flags string) {
	if at.Server != "http://"+cli.DefaultAddress {
		flags += " --server " + at.Server
	}
	if inv.Namespace != "default" {
		flags += " --namespace " + inv.Namespace
	}
	return flags
}

// serveAgents serves each agent on a free port, and returns their URLs.
func serveAgents(agents []agent.Agent) (urls []string, stop func(), err error) {
	var servers []*http.Server
	stop = func() {
		for _, server := range servers {
			_ = server.Close()
		}
	}
	for _, a := range agents {
		handler, err := a.Handler()
		if err != nil {
			stop()
			return nil, nil, err
		}
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			stop()
			return nil, nil, fmt.Errorf("serving the agent %s: %w", a.Name, err)
		}
		server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
		go func() { _ = server.Serve(listener) }() // a failure shows as a call that fails
		servers, urls = append(servers, server), append(urls, urlOf(listener))
	}
	return urls, stop, nil
}

func startSample(ctx context.Context, c *client.Client, agents []string) (client.Run, error) {
	for _, url := range agents {
		// With a fixed id, a kept data folder does not collect the dead instances of earlier demos.
		if _, err := c.RegisterAgent(ctx, client.Registration{URL: url, Instance: "demo"}); err != nil {
			return client.Run{}, fmt.Errorf("registering the sample's agent at %s: %w", url, err)
		}
	}
	flow, err := c.SubmitFlow(ctx, support.Flow, client.SubmitOptions{File: "support.flow.yaml"})
	if err != nil {
		return client.Run{}, fmt.Errorf("submitting the sample's flow: %w", err)
	}
	return c.StartRun(ctx, flow.Name, client.Trigger{Input: support.DemoInput}, client.StartOptions{})
}
