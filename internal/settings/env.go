// Package settings holds what every program's command line has in common:
// variables for flags, the address to listen on, logging and the version.
package settings

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// BindEnv sets each flag that was not given from its variable: --database-url
// from REACHFLOW_DATABASE_URL. An empty variable counts as unset. Call it from
// PersistentPreRunE.
func BindEnv(cmd *cobra.Command) error {
	var errs []error
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		// Cobra's own --help and --version are requests, not settings.
		if f.Changed || f.Annotations[cobra.FlagSetByCobraAnnotation] != nil {
			return
		}
		name := "REACHFLOW_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := os.Getenv(name); value != "" {
			if err := cmd.Flags().Set(f.Name, value); err != nil {
				errs = append(errs, fmt.Errorf("reading %s: %w", name, err))
			}
		}
	})
	return errors.Join(errs...)
}
