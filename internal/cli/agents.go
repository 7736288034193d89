package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/internal/cli/screen"
)

func agentsCommand(inv *Invocation) *cobra.Command {
	cmd := &cobra.Command{Use: "agents", Short: "Register, inspect, check, drain and remove agents"}
	cmd.AddCommand(agentsRegister(inv), agentsCheck(inv), agentsDrain(inv), &cobra.Command{
		Use: "list", Short: "List the agents", Args: cobra.NoArgs,
		RunE: inv.remote(func(ctx context.Context, c *client.Client, _ []string) error {
			return printList(inv, c.Agents(ctx), `No agents. Add one with "reachflow agents register URL".`,
				[]string{"NAME", "HEALTHY", "SKILLS", "DESCRIPTION"}, agentRow)
		}),
	}, &cobra.Command{
		Use: "show NAME", Short: "Show an agent's skills and instances",
		Args: oneArg("an agent's name"), ValidArgsFunction: inv.completeAgent,
		RunE: inv.remote(func(ctx context.Context, c *client.Client, args []string) error {
			a, err := c.Agent(ctx, args[0])
			if err != nil {
				return err
			}
			return inv.print(a, facts("Agent", a.Name, "Description", screen.Brief(a.Description, 4*cellWidth))+
				"\n"+table(a.Skills, []string{"SKILL", "VERSION", "PROMISE", "TIMEOUT", "DESCRIPTION"}, skillRow)+
				"\n"+table(a.Instances, instanceHeader, instanceRow))
		}),
	}, &cobra.Command{
		Use: "remove NAME", Short: "Remove an agent with all its instances",
		Args: oneArg("an agent's name"), ValidArgsFunction: inv.completeAgent,
		RunE: inv.remote(func(ctx context.Context, c *client.Client, args []string) error {
			if err := c.RemoveAgent(ctx, args[0]); err != nil {
				return err
			}
			return inv.printf(map[string]string{"removed": args[0]}, "removed %s", args[0])
		}),
	})
	return cmd
}

func agentRow(a client.Agent) []string {
	var healthy int
	for _, instance := range a.Instances {
		if instance.State == "healthy" {
			healthy++
		}
	}
	return []string{
		a.Name, fmt.Sprintf("%d/%d", healthy, len(a.Instances)),
		screen.Brief(skillNames(a), cellWidth), screen.Brief(a.Description, cellWidth),
	}
}

func skillNames(a client.Agent) string {
	names := make([]string, len(a.Skills))
	for i, skill := range a.Skills {
		names[i] = skill.ID + "@" + skill.Version
	}
	return strings.Join(names, ", ")
}

func skillRow(s client.Contract) []string {
	return []string{s.ID, s.Version, promiseOf(s), s.Timeout, screen.Brief(s.Description, cellWidth)}
}

func promiseOf(s client.Contract) string {
	switch {
	case s.ReadOnly != nil && *s.ReadOnly:
		return "read-only"
	case s.Idempotent != nil && *s.Idempotent:
		return "idempotent"
	}
	return ""
}

var instanceHeader = []string{"INSTANCE", "URL", "STATE", "SCORE", "CALLS", "SUCCESS", "LATENCY", "IN FLIGHT", "TAGS", "ZONE", "LAST ERROR"}

func instanceRow(i client.Instance) []string {
	success, latency := "-", "-"
	if i.Signals.Calls > 0 {
		success, latency = fmt.Sprintf("%.0f%%", 100*i.Signals.SuccessRate), fmt.Sprintf("%.0fms", i.Signals.LatencyMS)
	}
	return []string{
		i.ID, i.URL, i.State, fmt.Sprintf("%.2f", i.Score), fmt.Sprint(i.Signals.Calls),
		success, latency, fmt.Sprint(i.Signals.InFlight), strings.Join(i.Tags, ","), i.Zone, screen.Brief(i.LastError, cellWidth),
	}
}
