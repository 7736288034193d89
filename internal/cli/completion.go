package cli

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/internal/cli/screen"
	"github.com/reachflow/reachflow/internal/settings"
)

const (
	completionWait  = 2 * time.Second
	completionItems = 500
)

func (inv *Invocation) completeFlow(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	return complete(inv, cmd, args, (*client.Client).Flows, func(f client.Flow) []string { return []string{f.Name} })
}

func (inv *Invocation) completeAgent(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	return complete(inv, cmd, args, (*client.Client).Agents, func(a client.Agent) []string { return []string{a.Name} })
}

func (inv *Invocation) completeSkill(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	return complete(inv, cmd, args, (*client.Client).Agents, func(a client.Agent) (ids []string) {
		for _, skill := range a.Skills {
			ids = append(ids, skill.ID)
		}
		return ids
	})
}

func (inv *Invocation) completeRun(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	runs := func(c *client.Client, ctx context.Context) iter.Seq2[client.Run, error] {
		return c.Runs(ctx, client.RunFilter{})
	}
	return complete(inv, cmd, args, runs, func(r client.Run) []string { return []string{r.ID} })
}

// complete offers names from the server for a first argument. On any failure it offers what it has.
func complete[T any](
	inv *Invocation, cmd *cobra.Command, args []string,
	list func(*client.Client, context.Context) iter.Seq2[T, error], names func(T) []string,
) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 || settings.BindEnv(cmd) != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	c, err := inv.Client(inv.server)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionWait)
	defer cancel()
	var offers []string
	for item, err := range list(c, ctx) {
		if err != nil || len(offers) >= completionItems {
			break
		}
		for _, name := range names(item) {
			offers = append(offers, screen.Line(name))
		}
	}
	slices.Sort(offers)
	return slices.Compact(offers), cobra.ShellCompDirectiveNoFileComp
}
