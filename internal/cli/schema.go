package cli

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reachflow/reachflow/internal/fileschema"
)

func schemaCommand(inv *Invocation) *cobra.Command {
	return &cobra.Command{
		Use: "schema [" + strings.Join(fileschema.Kinds, "|") + "]", Short: "Print the JSON Schema of a kind of file, for editors (default: flow)",
		Args: cobra.MaximumNArgs(1), ValidArgs: fileschema.Kinds,
		RunE: func(_ *cobra.Command, args []string) error {
			schema, err := fileschema.Of(cmp.Or(strings.ToLower(strings.Join(args, "")), "flow"))
			if err != nil {
				return Usagef("%w", err)
			}
			out := json.NewEncoder(inv.Stdout)
			out.SetIndent("", "  ")
			return out.Encode(schema)
		},
	}
}
