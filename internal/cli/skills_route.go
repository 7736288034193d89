package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reachflow/reachflow/client"
)

func skillsRoute(inv *Invocation) *cobra.Command {
	var pairs []string
	var version string
	var afresh bool
	cmd := &cobra.Command{
		Use:   "route SKILL",
		Short: "Share a skill's calls by tag, or set its default version",
		Long: `Share a skill's calls by tag, or set its default version. With no flag, show the route.

The weights given replace all the earlier ones, and a weight of 0 is a standby.
What is not given stays as it is, unless --clear is given.`,
		Example: `  reachflow skills route check_stock --weight stable=90 --weight canary=10
  reachflow skills route check_stock --default-version v2`,
		Args: oneArg("a skill"), ValidArgsFunction: inv.completeSkill,
		RunE: inv.remote(func(ctx context.Context, c *client.Client, args []string) error {
			weights, err := parseWeights(pairs)
			if err != nil {
				return err
			}
			var s client.Skill
			var route client.Route
			if !afresh {
				if s, err = c.Skill(ctx, args[0]); err != nil {
					return err
				}
				if route.Weights = s.Weights; s.DefaultChosen {
					route.DefaultVersion = s.DefaultVersion
				}
			}
			if route.DefaultVersion = cmp.Or(version, route.DefaultVersion); len(weights) > 0 {
				route.Weights = weights
			}
			if afresh || version != "" || len(weights) > 0 {
				if s, err = c.SetRoute(ctx, args[0], route); err != nil {
					return err
				}
			}
			return inv.printf(s, "%s: default version %s; %s", s.ID, cmp.Or(s.DefaultVersion, "none"), cmp.Or(weightsText(s.Weights), "no weights"))
		}),
	}
	cmd.Flags().StringSliceVar(&pairs, "weight", nil, "a tag's share of the calls, as `TAG=N`; repeat it for each tag")
	cmd.Flags().StringVar(&version, "default-version", "", "the `VERSION` for calls that name none")
	cmd.Flags().BoolVar(&afresh, "clear", false, "drop the earlier weights and default version")
	return cmd
}

func parseWeights(pairs []string) (map[string]int, error) {
	weights := map[string]int{}
	for _, pair := range pairs {
		tag, number, _ := strings.Cut(pair, "=")
		tag = strings.TrimSpace(tag)
		weight, err := strconv.Atoi(strings.TrimSpace(number))
		if err != nil || tag == "" || weight < 0 {
			return nil, Usagef("--weight takes a tag and a whole number, 0 or more, like canary=10, and not %q", pair)
		}
		if _, repeated := weights[tag]; repeated {
			return nil, Usagef("--weight names the tag %q twice", tag)
		}
		weights[tag] = weight
	}
	return weights, nil
}

func weightsText(weights map[string]int) string {
	var total float64
	for _, weight := range weights {
		total += float64(weight)
	}
	var shares []string
	for _, tag := range slices.Sorted(maps.Keys(weights)) {
		share := "standby"
		if weights[tag] > 0 {
			share = fmt.Sprintf("%.3g%%", 100*float64(weights[tag])/total)
		}
		shares = append(shares, fmt.Sprintf("%s=%d (%s)", tag, weights[tag], share))
	}
	return strings.Join(shares, ", ")
}
