package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/internal/cli/screen"
)

func callCommand(inv *Invocation) *cobra.Command {
	var input, text, agent string
	var paths, tags []string
	cmd := &cobra.Command{
		Use:   "call SKILL[@VERSION]",
		Short: "Make one routed call, and print its output as JSON",
		Example: `  reachflow call detect_intent --text "I cannot log in"
  reachflow call query_order --input '{"order_id": "A-1"}'
  reachflow call summarize --file report.pdf`,
		Args: oneArg("a skill"), ValidArgsFunction: inv.completeSkill,
		RunE: inv.remote(func(ctx context.Context, c *client.Client, args []string) error {
			with, err := inv.readInput(input)
			if err != nil {
				return err
			}
			call := client.Call{With: with, Text: text, Agent: agent, Tags: tags}
			if call.Files, err = uploadAll(ctx, c, paths); err != nil {
				return err
			}
			answer, err := c.Call(ctx, args[0], call)
			if err != nil {
				return err
			}
			inv.Notef("answered by %s, instance %s", answer.Agent, answer.Instance)
			for _, warning := range answer.Warnings {
				inv.Notef("warning: %s", warning)
			}
			if u := answer.Usage; u.Tokens > 0 || u.Cost > 0 {
				inv.Notef("usage: %d input tokens, %d output tokens, cost %g", u.InputTokens, u.OutputTokens, u.Cost)
			}
			for _, file := range answer.Files {
				inv.Notef("file %s: %s", file.Name, file.URL)
			}
			return screen.JSON(inv.Stdout, answer.Output)
		}),
	}
	cmd.Flags().StringVar(&input, "input", "", inputUsage)
	cmd.Flags().StringVar(&text, "text", "", "the `TEXT` to send")
	cmd.Flags().StringArrayVar(&paths, "file", nil, "the `PATH` of a file to send; repeat it for more")
	cmd.Flags().StringVar(&agent, "agent", "", "the `NAME` of the one agent to call")
	cmd.Flags().StringSliceVar(&tags, "tag", nil, "a `TAG` that the instance must have; repeat it for more")
	return cmd
}
