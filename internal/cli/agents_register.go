package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reachflow/reachflow/client"
)

func agentsRegister(inv *Invocation) *cobra.Command {
	var r client.Registration
	cmd := &cobra.Command{
		Use:   "register URL|FILE",
		Short: "Register an A2A agent by its URL, or by its card in a JSON file",
		Long: `Register an A2A agent by its URL, or by its card in a JSON file ("-" is stdin).

A repeat updates the instance. A card of the same name at another URL adds an instance.`,
		Args: oneArg("an agent's URL or its card's file"),
		RunE: inv.remote(func(ctx context.Context, c *client.Client, args []string) (err error) {
			switch source := args[0]; {
			case strings.Contains(source, "://"):
				r.URL = source
			case IsYAML(source):
				return Usagef("%s: %s", source, noAgentFiles)
			case source != "-" && !exists(source):
				return Usagef("there is no file %s; a URL starts with http:// or https://", source)
			default:
				if r.Card, err = inv.readJSON(source); err != nil {
					return err
				}
			}
			agent, err := c.RegisterAgent(ctx, r)
			if err != nil {
				return err
			}
			for _, warning := range agent.Warnings {
				inv.Notef("warning: %s", warning)
			}
			return inv.printf(agent, "registered %s (%s): %s", agent.Name, count(len(agent.Instances), "instance"), skillNames(agent))
		}),
	}
	cmd.Flags().StringVar(&r.Agent, "agent", "", "the agent's `NAME`, in place of its card's")
	cmd.Flags().StringVar(&r.Instance, "instance", "", "the instance's `ID`, so that it stays one instance when its URL changes")
	return cmd
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !os.IsNotExist(err)
}
