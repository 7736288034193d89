package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reachflow/reachflow/client"
)

type runFlags struct {
	input, key   string
	fields       []string
	conversation string
	detach       bool
}

func runCommand(inv *Invocation) *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run NAME[@V]|FILE",
		Short: "Run a flow, show its steps, and print its output as JSON",
		Long: `Run a flow, show its steps on stderr, and print its output as JSON.

A FILE is submitted first. It becomes the current version only of a flow that has none.
At a terminal, it asks you the questions that the run has for a person.
Ctrl-C stops the watching, and leaves the run going.`,
		Example: `  reachflow run support-ticket -i message="I cannot log in"
  reachflow run ./refund.flow.yaml --input @order.json -i amount=12.5`,
		Args: oneArg("a flow's name or file"),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
			names, _ := inv.completeFlow(cmd, args, prefix)
			return names, cobra.ShellCompDirectiveDefault
		},
		RunE: inv.remote(func(ctx context.Context, c *client.Client, args []string) error {
			run, err := inv.start(ctx, c, args[0], flags)
			if err != nil {
				return err
			}
			if flags.detach {
				inv.noteLink(run)
				return inv.printf(run, "%s", run.ID)
			}
			return inv.Follow(ctx, c, run)
		}),
	}
	cmd.Flags().StringVar(&flags.input, "input", "", inputUsage)
	cmd.Flags().StringArrayVarP(&flags.fields, "field", "i", nil,
		"one field of the input, as `KEY=VALUE`, typed by the flow's schema; a.b nests, and a repeat makes a list")
	cmd.Flags().StringVar(&flags.key, "idempotency-key", "", "start one run for any number of repeats with this `KEY`")
	cmd.Flags().StringVar(&flags.conversation, "conversation", "", "let each agent keep its context over the runs with this `ID`")
	cmd.Flags().BoolVar(&flags.detach, "detach", false, "print the run's id, and do not wait")
	return cmd
}

func (inv *Invocation) start(ctx context.Context, c *client.Client, target string, flags runFlags) (run client.Run, err error) {
	fields, err := parseFields(flags.fields)
	if err != nil {
		return run, err
	}
	trigger := client.Trigger{Conversation: flags.conversation}
	if trigger.Input, err = inv.readInput(flags.input); err != nil {
		return run, err
	}
	var name string
	if namesFile(target) {
		name, trigger.Version, err = inv.submitToRun(ctx, c, target)
	} else {
		name, trigger.Version, err = splitVersion(target)
	}
	if err != nil {
		return run, err
	}
	if len(fields) > 0 {
		flow, err := c.Flow(ctx, name, trigger.Version)
		if err != nil {
			return run, err
		}
		if err := uploadFields(ctx, c, fields, flow.InputSchema); err != nil {
			return run, err
		}
		if trigger.Input, err = setFields(trigger.Input, fields, flow.InputSchema); err != nil {
			return run, err
		}
	}
	return c.StartRun(ctx, name, trigger, client.StartOptions{IdempotencyKey: flags.key})
}

// namesFile lets a flow's name win over a file of the same bare name, which ./NAME reaches.
func namesFile(target string) bool {
	if strings.ContainsAny(target, `/\`) || IsYAML(target) {
		return true
	}
	info, err := os.Stat(target)
	return strings.Contains(target, ".") && err == nil && !info.IsDir()
}

// submitToRun lets a draft be tried without changing what other callers run.
func (inv *Invocation) submitToRun(ctx context.Context, c *client.Client, file string) (name string, version int, err error) {
	flow, err := inv.submit(ctx, c, file, true)
	if err != nil || flow.Current {
		return flow.Name, flow.Version, err
	}
	standing, err := c.Flow(ctx, flow.Name, 0)
	if err == nil && !standing.Current {
		_, err = c.ActivateFlow(ctx, flow.Name, flow.Version)
	}
	return flow.Name, flow.Version, err
}
