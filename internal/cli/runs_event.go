package cli

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reachflow/reachflow/client"
)

func runsEvent(inv *Invocation) *cobra.Command {
	var options client.SendEventOptions
	cmd := &cobra.Command{
		Use: "event ID NAME [PAYLOAD]", Short: "Send a run an event, with JSON, @FILE or @- for stdin",
		Example: `  reachflow runs event ID paid '{"amount": 12}'`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 || len(args) > 3 || args[0] == "" || args[1] == "" {
				return Usagef("event takes a run's id, the event's name and, if it has one, its payload as JSON in quotes")
			}
			return nil
		},
		ValidArgsFunction: inv.completeRun,
		RunE: inv.remote(func(ctx context.Context, c *client.Client, args []string) error {
			payload, err := inv.readPayload(args[2:])
			if err != nil {
				return err
			}
			if err := c.SendEvent(ctx, args[0], args[1], payload, options); err != nil {
				return err
			}
			return inv.printf(map[string]any{"run": args[0], "event": args[1]}, "sent the event %s to run %s", args[1], args[0])
		}),
	}
	cmd.Flags().StringVar(&options.IdempotencyKey, "idempotency-key", "", "send one event for any number of repeats with this `KEY`")
	return cmd
}

func (inv *Invocation) readPayload(args []string) (json.RawMessage, error) {
	if len(args) == 0 {
		return nil, nil
	}
	if path, ok := strings.CutPrefix(args[0], "@"); ok {
		return inv.readJSON(path)
	}
	return parseJSON("the payload", []byte(args[0]))
}
