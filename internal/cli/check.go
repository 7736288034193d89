package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/dsl"
)

type checkReport struct {
	Files       []string            `json:"files"`
	Diagnostics []client.Diagnostic `json:"diagnostics"`
}

func checkCommand(inv *Invocation) *cobra.Command {
	var strict bool
	cmd := &cobra.Command{
		Use:   "check FILE|DIR...",
		Short: "Check flows, offline or against a server's registry",
		Long: `Check flows, and report every problem at once. A DIR stands for the *.flow.yaml files under it.
It needs no server. With --server, calls are checked against the skills registered there.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var c *client.Client
			if cmd.Flags().Changed("server") {
				if c, err = inv.Client(inv.server); err != nil {
					return err
				}
			}
			report := checkReport{Diagnostics: []client.Diagnostic{}}
			if report.Files, err = inv.flowFiles(args); err != nil {
				return err
			}
			for _, file := range report.Files {
				found, err := checkFile(cmd.Context(), c, file, strict)
				if err != nil {
					return err
				}
				inv.Diagnose(found)
				report.Diagnostics = append(report.Diagnostics, found...)
			}
			return inv.concludeCheck(report)
		},
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "make warnings errors, such as a skill that nobody has registered")
	return cmd
}

func (inv *Invocation) flowFiles(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, filepath.Clean(path))
			continue
		}
		project, err := Scan(path)
		if err != nil {
			return nil, err
		}
		for _, why := range project.Unread {
			inv.Notef("warning: %s", why)
		}
		if len(project.Flows) == 0 {
			return nil, Usagef("there is no *.flow.yaml file under %s", path)
		}
		files = append(files, project.Flows...)
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// checkFile is offline when c is nil.
func checkFile(ctx context.Context, c *client.Client, file string, strict bool) ([]client.Diagnostic, error) {
	source, err := ReadFlow(file)
	if err != nil {
		return nil, err
	}
	if c != nil && len(source) <= dsl.MaxSourceBytes {
		return c.CheckFlow(ctx, source, client.CheckOptions{File: file, Strict: strict})
	}
	_, found := dsl.Compile(source, dsl.Options{File: file, Strict: strict})
	diagnostics := make([]client.Diagnostic, len(found))
	for i, d := range found {
		diagnostics[i] = client.Diagnostic(d)
	}
	return diagnostics, nil
}

func (inv *Invocation) concludeCheck(report checkReport) error {
	var wrong int
	for _, d := range report.Diagnostics {
		if d.Severity == "error" {
			wrong++
		}
	}
	summary := "checked " + count(len(report.Files), "flow") + ": " +
		count(wrong, "error") + ", " + count(len(report.Diagnostics)-wrong, "warning")
	if wrong == 0 {
		return inv.printf(report, "%s", summary)
	}
	return errors.Join(errors.New(summary), inv.print(report, ""))
}
