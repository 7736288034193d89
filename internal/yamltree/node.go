// Package yamltree reads one YAML 1.2 document into a tree of JSON values in
// which every node knows its place. Aliases and merge keys are resolved, sizes
// are bounded, and what YAML would silently change is reported.
package yamltree

// Kind is the type of a node's value.
type Kind int

// The kinds. Invalid stands where a problem has already been reported, so a
// reader passes over it in silence.
const (
	Invalid Kind = iota
	Null
	Bool
	Number
	String
	List
	Mapping
)

// String names the kind as a message would.
func (k Kind) String() string {
	return [...]string{"a mistake", "empty", "a boolean", "a number", "text", "a list", "a mapping"}[k]
}

// Position is a place in a file. Both parts count from 1, and Column counts characters.
type Position struct{ Line, Column int }

// Problem is a mistake in a file.
type Problem struct {
	Position
	Message string
}

// Node is one value. An alias gives the very node that its anchor marks.
type Node struct {
	Position
	Kind Kind
	// Text is a String's value, and any other scalar as it was written.
	Text  string
	Items []*Node
	// Pairs have distinct keys, in the order written, with merged ones last.
	Pairs []Pair

	scalar any
	style  style
	// weight and height measure the node with its aliases written out.
	weight, height int
}

// Pair is one entry of a mapping. Its key is always a String.
type Pair struct{ Key, Value *Node }

type style int

const (
	plain style = iota
	singleQuoted
	doubleQuoted
	block
)

// Value returns a fresh copy of the node as nil, bool, int, float64,
// json.Number (an integer past int), string, []any or map[string]any.
func (n *Node) Value() any {
	switch n.Kind {
	case String:
		return n.Text
	case List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.Value()
		}
		return items
	case Mapping:
		fields := make(map[string]any, len(n.Pairs))
		for _, p := range n.Pairs {
			fields[p.Key.Text] = p.Value.Value()
		}
		return fields
	}
	return n.scalar
}

// Get returns the value under a key, or nil. n may be nil.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	for _, p := range n.Pairs {
		if p.Key.Text == key {
			return p.Value
		}
	}
	return nil
}

// Walk visits n and every value inside it.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, item := range n.Items {
		item.Walk(visit)
	}
	for _, p := range n.Pairs {
		p.Value.Walk(visit)
	}
}
