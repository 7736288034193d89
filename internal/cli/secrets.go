package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/internal/cli/screen"
	"github.com/reachflow/reachflow/internal/secrets"
)

func secretsCommand(inv *Invocation) *cobra.Command {
	cmd := &cobra.Command{Use: "secrets", Short: "Set, list and delete the secrets that authenticate to agents"}
	cmd.AddCommand(&cobra.Command{
		Use: "set NAME", Short: "Set a secret to what stdin holds, without its last line break",
		Example: `  reachflow secrets set orders-token
  reachflow secrets set orders-key < client.key`,
		Args: func(cmd *cobra.Command, args []string) error {
			// What was typed may be the value, so it is not repeated.
			if len(args) > 1 || len(args) == 1 && strings.Contains(args[0], "=") {
				return Usagef("set takes only a name, and reads the value from stdin, where a shell's history does not keep it")
			}
			return oneArg("a secret's name")(cmd, args)
		},
		RunE: inv.remote(func(ctx context.Context, c *client.Client, args []string) error {
			if err := secrets.CheckName(args[0]); err != nil {
				return Usagef("%w", err)
			}
			value, err := inv.readSecret(ctx, args[0])
			if err != nil {
				return err
			}
			secret, err := c.SetSecret(ctx, args[0], value)
			if err != nil {
				return err
			}
			return inv.printf(secret, "set %s", secret.Name)
		}),
	}, &cobra.Command{
		Use: "list", Short: "List the secrets, without their values", Args: cobra.NoArgs,
		RunE: inv.remote(func(ctx context.Context, c *client.Client, _ []string) error {
			return printList(inv, c.Secrets(ctx), `No secrets. Add one with "reachflow secrets set NAME".`,
				[]string{"NAME", "UPDATED", "MASTER KEY"},
				func(s client.Secret) []string { return []string{s.Name, localTime(s.UpdatedAt), s.KeyID} })
		}),
	}, &cobra.Command{
		Use: "delete NAME", Short: "Delete a secret", Args: oneArg("a secret's name"),
		RunE: inv.remote(func(ctx context.Context, c *client.Client, args []string) error {
			if err := c.DeleteSecret(ctx, args[0]); err != nil {
				return err
			}
			return inv.printf(map[string]string{"deleted": args[0]}, "deleted %s", args[0])
		}),
	})
	return cmd
}

func (inv *Invocation) readSecret(ctx context.Context, name string) (string, error) {
	if screen.IsTerminal(inv.Stdin) {
		fmt.Fprintf(inv.Stderr, "Value of %s (hidden, one line): ", name)
		defer fmt.Fprintln(inv.Stderr)
		return readHidden(ctx, int(inv.Stdin.(*os.File).Fd()))
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(inv.Stdin, unicode.BOMOverride(transform.Nop)), secrets.MaxBytes+1))
	if err != nil {
		return "", Usagef("reading stdin: %w", cause(err))
	}
	if len(data) > secrets.MaxBytes {
		return "", Usagef("stdin holds more than a secret's limit of %d KiB", secrets.MaxBytes>>10)
	}
	return strings.TrimRight(string(data), "\r\n"), nil
}

// readHidden gives the terminal its echo back, after Ctrl-C too.
func readHidden(ctx context.Context, fd int) (string, error) {
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	var line []byte
	read := make(chan error, 1)
	go func() {
		var err error
		line, err = term.ReadPassword(fd)
		read <- err
	}()
	select {
	case err := <-read:
		return string(line), err
	case <-ctx.Done():
		_ = term.Restore(fd, state) // the interrupt is the error to report
		return "", ctx.Err()
	}
}
