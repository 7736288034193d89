package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/reachflow/reachflow/internal/settings"
)

func versionCommand(inv *Invocation) *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print this program's version", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			version, platform := settings.Version(), runtime.GOOS+"/"+runtime.GOARCH
			return inv.printf(map[string]string{"version": version, "go": runtime.Version(), "platform": platform},
				"reachflow %s (%s, %s)", version, runtime.Version(), platform)
		},
	}
}
