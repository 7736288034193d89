package workflows

import (
	"encoding/json"

	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// cursor reads a list's items from an index on. A list that is in the store comes a slice at a time.
type cursor struct {
	scope
	list        protocol.Value
	from, total int
	items       []protocol.Value
	fetching    bool
}

func (c *cursor) open(ctx workflow.Context) *plan.Error {
	if c.list.Handle != nil {
		return c.fetch(ctx)
	}
	var parts []json.RawMessage
	if err := json.Unmarshal(c.list.Data, &parts); err != nil || parts == nil {
		return plan.Errorf(plan.Expression, "foreach takes a list, but was given %s", describe(c.list))
	}
	c.total = len(parts)
	for _, part := range parts[c.from:] {
		c.items = append(c.items, protocol.Value{Data: part})
	}
	return nil
}

func (c *cursor) at(ctx workflow.Context, i int) (protocol.Value, *plan.Error) {
	for i-c.from >= len(c.items) {
		if c.fetching {
			if err := workflow.Await(ctx, func() bool { return !c.fetching }); err != nil {
				return protocol.Value{}, interrupted(err)
			}
		} else if failure := c.fetch(ctx); failure != nil {
			return protocol.Value{}, failure
		}
	}
	return c.items[i-c.from], nil
}

func (c *cursor) fetch(ctx workflow.Context) *plan.Error {
	c.fetching = true
	defer func() { c.fetching = false }()
	c.pace.spend(ctx, 2*protocol.InlineLimit)
	var sliced protocol.Sliced
	slice := protocol.Slice{Namespace: c.Run.Namespace, List: c.list, From: c.from + len(c.items)}
	if err := local(ctx, protocol.SliceActivity, c.path, slice, &sliced); err != nil {
		return interrupted(err)
	}
	c.items, c.total = append(c.items, sliced.Items...), sliced.Total
	return sliced.Error
}
