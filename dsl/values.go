package dsl

import (
	"strconv"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/yamltree"
)

// is tells whether a value is present and of a kind, and reports one of another kind.
func (c *compiler) is(n *yamltree.Node, kind yamltree.Kind, what, wanted string) bool {
	if n != nil && n.Kind != kind {
		c.mismatch(n, what, wanted)
	}
	return n != nil && n.Kind == kind
}

func (c *compiler) mismatch(n *yamltree.Node, what, wanted string) {
	found := n.Kind.String()
	switch n.Kind {
	case yamltree.Invalid:
		return
	case yamltree.String:
		found = "the text " + strconv.Quote(brief(n.Text))
	case yamltree.Bool, yamltree.Number:
		found = brief(n.Text)
	}
	c.errorf(n.Position, "%s must be %s, but it is %s", what, wanted, found)
}

// word reads text. A number or a boolean counts as the text that was written.
func (c *compiler) word(n *yamltree.Node, what string) (text string, ok bool) {
	if n == nil {
		return "", false
	}
	if n.Kind == yamltree.Number || n.Kind == yamltree.Bool || c.is(n, yamltree.String, what, "text") {
		return n.Text, true
	}
	return "", false
}

// words reads a list of words, or one that stands alone.
func (c *compiler) words(n *yamltree.Node, key string) []*yamltree.Node {
	if n == nil {
		return nil
	}
	items := []*yamltree.Node{n}
	if n.Kind == yamltree.List {
		items = n.Items
	}
	var words []*yamltree.Node
	for _, item := range items {
		if _, ok := c.word(item, "an entry of "+key); ok {
			words = append(words, item)
		}
	}
	return words
}

func (c *compiler) flag(f fields, key string) bool {
	n := f.value(key)
	return c.is(n, yamltree.Bool, key, "true or false") && n.Value() == true
}

func (c *compiler) duration(n *yamltree.Node, key string) (d plan.Duration, ok bool) {
	if !c.is(n, yamltree.String, key, "a duration with a unit, like 500ms, 30s, 5m, 2h or 7d") {
		return 0, false
	}
	d, err := plan.ParseDuration(brief(n.Text))
	if err != nil {
		c.errorf(n.Position, "%s: %v", key, err)
	}
	return d, err == nil
}

// period reads a duration that cannot be zero. It gives zero for one that is absent.
func (c *compiler) period(f fields, key string) plan.Duration {
	d, ok := c.duration(f.value(key), key)
	if ok && d == 0 {
		c.errorf(f.value(key).Position, "%s must be longer than zero; leave it out for the default", key)
	}
	return d
}

func (c *compiler) refuseEmpty(n *yamltree.Node, key, advice string) {
	if n.Kind == yamltree.List && len(n.Items) == 0 {
		c.errorf(n.Position, "%s is an empty list; %s", key, advice)
	}
}
