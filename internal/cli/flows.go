package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/internal/cli/screen"
)

func flowsCommand(inv *Invocation) *cobra.Command {
	cmd := &cobra.Command{Use: "flows", Short: "Submit flows and manage their versions"}
	cmd.AddCommand(flowsSubmit(inv), flowsGraph(inv), &cobra.Command{
		Use: "list", Short: "List the flows", Args: cobra.NoArgs,
		RunE: inv.remote(func(ctx context.Context, c *client.Client, _ []string) error {
			return printList(inv, c.Flows(ctx), `No flows. Add one with "reachflow flows submit FILE".`, flowHeader, flowRow)
		}),
	}, &cobra.Command{
		Use: "show NAME[@V]", Short: "Print a flow's YAML",
		Args: oneArg("a flow's name"), ValidArgsFunction: inv.completeFlow,
		RunE: inv.remote(inv.showFlow),
	}, &cobra.Command{
		Use: "versions NAME", Short: "List a flow's versions, the newest first",
		Args: oneArg("a flow's name"), ValidArgsFunction: inv.completeFlow,
		RunE: inv.remote(func(ctx context.Context, c *client.Client, args []string) error {
			return printList(inv, c.FlowVersions(ctx, args[0]), "No versions.", flowHeader, flowRow)
		}),
	}, &cobra.Command{
		Use: "activate NAME@V", Short: "Make a version the current one",
		Args: oneArg("NAME@VERSION"), ValidArgsFunction: inv.completeFlow,
		RunE: inv.remote(inv.activateFlow),
	}, &cobra.Command{
		Use: "delete NAME", Short: "Delete a flow with all its versions; its runs go on",
		Args: oneArg("a flow's name"), ValidArgsFunction: inv.completeFlow,
		RunE: inv.remote(func(ctx context.Context, c *client.Client, args []string) error {
			if err := c.DeleteFlow(ctx, args[0]); err != nil {
				return err
			}
			return inv.printf(map[string]string{"deleted": args[0]}, "deleted %s", args[0])
		}),
	})
	return cmd
}

var flowHeader = []string{"NAME", "VERSION", "CURRENT", "SUBMITTED", "BY", "DESCRIPTION"}

func flowRow(f client.Flow) []string {
	current := "no"
	if f.Current {
		current = "yes"
	}
	return []string{
		f.Name, strconv.Itoa(f.Version), current, localTime(f.CreatedAt), f.CreatedBy, screen.Brief(f.Description, cellWidth),
	}
}

func flowsSubmit(inv *Invocation) *cobra.Command {
	var noActivate bool
	cmd := &cobra.Command{
		Use: "submit FILE", Short: "Store a flow as a new version, and make it current", Args: oneArg("a flow's file"),
		RunE: inv.remote(func(ctx context.Context, c *client.Client, args []string) error {
			flow, err := inv.submit(ctx, c, args[0], noActivate)
			if err != nil {
				return err
			}
			return inv.printStanding(flow)
		}),
	}
	cmd.Flags().BoolVar(&noActivate, "no-activate", false, "leave the current version as it is")
	return cmd
}

func (inv *Invocation) submit(ctx context.Context, c *client.Client, file string, noActivate bool) (client.Flow, error) {
	source, err := ReadFlow(file)
	if err != nil {
		return client.Flow{}, err
	}
	flow, err := c.SubmitFlow(ctx, source, client.SubmitOptions{File: file, NoActivate: noActivate})
	inv.Diagnose(flow.Warnings)
	return flow, err
}

func (inv *Invocation) printStanding(f client.Flow) error {
	if f.Current {
		return inv.printf(f, "%s@%d is current", f.Name, f.Version)
	}
	return inv.printf(f, "%s@%d is stored, and is not current", f.Name, f.Version)
}

func (inv *Invocation) showFlow(ctx context.Context, c *client.Client, args []string) error {
	name, version, err := splitVersion(args[0])
	if err != nil {
		return err
	}
	flow, err := c.Flow(ctx, name, version)
	if err != nil {
		return err
	}
	inv.Notef("%s@%d, submitted %s by %s", flow.Name, flow.Version, localTime(flow.CreatedAt), flow.CreatedBy)
	return inv.print(flow, flow.Source)
}

func (inv *Invocation) activateFlow(ctx context.Context, c *client.Client, args []string) error {
	name, version, err := splitVersion(args[0])
	if err != nil {
		return err
	}
	if version == 0 {
		return Usagef("name the version too, as in %s@2", name)
	}
	flow, err := c.ActivateFlow(ctx, name, version)
	if err != nil {
		return err
	}
	return inv.printStanding(flow)
}

// splitVersion reads NAME, NAME@3 or NAME@v3. With no version it gives 0.
func splitVersion(ref string) (name string, version int, err error) {
	name, number, pinned := strings.Cut(ref, "@")
	if !pinned {
		return name, 0, nil
	}
	version, err = strconv.Atoi(strings.TrimPrefix(strings.ToLower(number), "v"))
	if err != nil || version < 1 || name == "" {
		return "", 0, Usagef("%q is not NAME@VERSION; versions are numbers from 1", ref)
	}
	return name, version, nil
}
