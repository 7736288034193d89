// Package testcmd is the command `reachflow test`. It stands apart so that
// package cli links neither the interpreter nor Temporal's SDK.
package testcmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reachflow/reachflow/internal/cli"
	"github.com/reachflow/reachflow/internal/cli/screen"
	"github.com/reachflow/reachflow/internal/flowtest"
)

// summary is what --json prints.
type summary struct {
	Files    []flowtest.Report   `json:"files"`
	Coverage []flowtest.Coverage `json:"coverage,omitempty"`
	Passed   int                 `json:"passed"`
	Failed   int                 `json:"failed"`
	// Unrun counts the files whose tests could not be run.
	Unrun int `json:"unrun"`
}

// Test makes the command.
func Test(inv *cli.Invocation) *cobra.Command {
	var junit string
	cmd := &cobra.Command{
		Use:   "test FILE|DIR...",
		Short: "Run flow tests, with mocked agents and no server",
		Long: `Run flow tests on the real interpreter, with mocked agents and virtual time, and list the steps
that no test reached. A DIR stands for the *.test.yaml files under it. It needs no server.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			files, err := testFiles(args)
			if err != nil {
				return err
			}
			s, err := runAll(cmd.Context(), inv, files)
			if err != nil {
				return err
			}
			return errors.Join(s.conclude(inv), s.writeJUnit(junit))
		},
	}
	cmd.Flags().StringVar(&junit, "junit", "", "also write the results to `FILE`, as JUnit XML")
	return cmd
}

func testFiles(paths []string) (files []string, _ error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		found := []string{filepath.Clean(path)}
		if err == nil && info.IsDir() {
			found, err = flowtest.Find(path)
		}
		if err != nil {
			return nil, cli.Usagef("reading the tests: %w", err)
		}
		if len(found) == 0 {
			return nil, cli.Usagef("there is no *.test.yaml file under %s", path)
		}
		files = append(files, found...)
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

func runAll(ctx context.Context, inv *cli.Invocation, files []string) (s summary, _ error) {
	for _, file := range files {
		report, err := flowtest.RunFile(ctx, file)
		if ctx.Err() != nil {
			return s, ctx.Err()
		}
		if err != nil {
			s.Unrun++
			fmt.Fprintln(inv.Stderr, screen.Text(err.Error()))
		}
		s.Files, s.Coverage = append(s.Files, report), flowtest.Merge(s.Coverage, report.Coverage)
		for _, t := range report.Tests {
			verdict, count := "ok  ", &s.Passed
			if len(t.Failures) > 0 {
				verdict, count = "FAIL", &s.Failed
			}
			if *count++; inv.JSON {
				continue
			}
			screen.Linef(inv.Stdout, "%s %s: %s", verdict, file, t.Name)
			for _, failure := range t.Failures {
				fmt.Fprintln(inv.Stdout, screen.Text(strings.ReplaceAll("     "+failure, "\n", "\n     ")))
			}
		}
	}
	return s, nil
}

func (s summary) conclude(inv *cli.Invocation) (err error) {
	line := fmt.Sprintf("%d passed, %d failed", s.Passed, s.Failed)
	if s.Unrun > 0 {
		line += fmt.Sprintf("; %d of %d files could not be run", s.Unrun, len(s.Files))
	}
	if s.Failed+s.Unrun > 0 {
		err = errors.New(line)
	}
	if inv.JSON {
		return errors.Join(err, screen.JSON(inv.Stdout, s))
	}
	for _, c := range s.Coverage {
		if len(c.Unreached) > 0 {
			screen.Linef(inv.Stdout, "steps that no test reached in %s: %s", c.Source, strings.Join(c.Unreached, ", "))
		}
	}
	if err == nil {
		screen.Linef(inv.Stdout, "%s", line)
	}
	return err
}

func (s summary) writeJUnit(path string) error {
	if path == "" {
		return nil
	}
	data, err := flowtest.JUnit(s.Files)
	if err == nil {
		err = os.WriteFile(path, data, 0o666)
	}
	if err != nil {
		return fmt.Errorf("writing the JUnit report: %w", err)
	}
	return nil
}
