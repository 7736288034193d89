package yamltree

import (
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/reachflow/reachflow/internal/nearest"
)

// maxHints bounds the searches for a near name, each of which visits every anchor.
const maxHints = 20

type builder struct {
	*Document
	anchors map[string]*Node
	// expanded is the weight of all the aliases so far.
	expanded int
	// refused tells that a limit was passed, so the tree must not be walked.
	refused bool
	hasTabs bool
}

func (d *Document) build(file *ast.File) *Node {
	b := builder{Document: d, anchors: map[string]*Node{}}
	b.hasTabs = slices.ContainsFunc(d.lines, func(line string) bool { return strings.Contains(line, "\t") })
	var root *Node
	for _, doc := range file.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if root != nil {
			at := doc.Start
			if at == nil {
				at = doc.Body.GetToken()
			}
			d.report(d.place(at), "a second YAML document starts here, and a file holds one; move it to a file of its own")
			break
		}
		root = b.node(doc.Body)
	}
	switch {
	case b.refused:
		return nil
	case root == nil:
		return &Node{Position: start, Kind: Null}
	}
	return root
}

func (b *builder) refuse(at Position, format string, args ...any) {
	if !b.refused {
		b.report(at, format, args...)
	}
	b.refused = true
}

func (b *builder) node(from ast.Node) *Node {
	if b.refused {
		return &Node{}
	}
	switch from := from.(type) {
	case *ast.AnchorNode:
		name := from.Name.GetToken().Value
		b.anchors[name] = nil
		n := b.node(from.Value)
		b.anchors[name] = n
		return n
	case *ast.AliasNode:
		return b.alias(from)
	case *ast.TagNode: // !!str, the one tag that is not a trap
		n := *b.node(from.Value)
		if n.Kind > Invalid && n.Kind < String {
			n.Kind = String
		}
		return &n
	case *ast.MappingKeyNode:
		return b.node(from.Value)
	case *ast.MappingNode:
		return b.mapping(from, from.Values)
	case *ast.MappingValueNode:
		return b.mapping(from, []*ast.MappingValueNode{from})
	case *ast.SequenceNode:
		n := &Node{Position: b.place(from.GetToken()), Kind: List, weight: 1, height: 1}
		for _, item := range from.Values {
			n.Items = append(n.Items, b.inside(n, b.node(item)))
		}
		return n
	case *ast.LiteralNode:
		text := from.Value.Value
		return b.restoreBlanks(&Node{Position: b.place(from.Start), Kind: String, Text: text, style: block, weight: 1 + len(text)})
	}
	return b.restoreBlanks(b.scalar(from.GetToken()))
}

// inside counts child in its parent's measures.
func (b *builder) inside(parent, child *Node) *Node {
	parent.weight += child.weight
	if parent.height = max(parent.height, child.height+1); parent.height > MaxDepth {
		b.refuse(parent.Position, tooDeep, MaxDepth)
	}
	return child
}

func (b *builder) alias(from *ast.AliasNode) *Node {
	name, at := from.Value.GetToken().Value, b.place(from.GetToken())
	n, known := b.anchors[name]
	switch {
	case !known:
		hint := ""
		if len(b.Problems) < maxHints {
			hint = nearest.Hint(name, slices.Collect(maps.Keys(b.anchors)))
		}
		if hint == "" {
			hint = `; if this is text that starts with "*", put it in quotes`
		}
		b.report(at, "no anchor %q comes before this alias%s", name, hint)
	case n == nil:
		b.report(at, "the alias %q is inside its own anchor, so it would never end", name)
	default:
		if b.expanded += n.weight; b.expanded > MaxExpandedBytes {
			b.refuse(at, "the aliases up to here expand to more than %d MiB, which is the limit", MaxExpandedBytes>>20)
		}
		return n
	}
	return &Node{Position: at}
}

func (b *builder) mapping(from ast.Node, entries []*ast.MappingValueNode) *Node {
	n := &Node{Position: b.place(from.GetToken()), Kind: Mapping, weight: 1, height: 1}
	isBlock := from.GetToken().Value != "{"
	keys := make(map[string]*Node, len(entries))
	var merged []Pair
	for i, entry := range entries {
		key := *b.inside(n, b.node(entry.Key))
		if i == 0 && isBlock {
			n.Position = key.Position
		}
		value := b.inside(n, b.node(entry.Value))
		if value.Kind == Null && value.Text == "" {
			value.Position = key.Position
		}
		switch first := keys[key.Text]; {
		case key.Kind == Invalid:
		case key.Kind > String:
			b.report(key.Position, `a key must be text, and this is %s; for an expression write ${{ … }}, and for text with braces use quotes`, key.Kind)
		case key.Text == "<<" && key.style == plain:
			merged = append(merged, b.merge(&key, value)...)
		case first != nil:
			b.report(key.Position, "the key %q is already on line %d; remove one", key.Text, first.Line)
		default:
			key.Kind, keys[key.Text] = String, &key
			n.Pairs = append(n.Pairs, Pair{Key: &key, Value: value})
		}
	}
	for _, p := range merged {
		if keys[p.Key.Text] == nil {
			keys[p.Key.Text] = p.Key
			n.Pairs = append(n.Pairs, p)
		}
	}
	return n
}

func (b *builder) merge(key, value *Node) (pairs []Pair) {
	sources := []*Node{value}
	if value.Kind == List {
		sources = value.Items
	}
	for _, source := range sources {
		if source.Kind != Mapping && source.Kind != Invalid {
			b.report(key.Position, "<< merges a mapping or a list of mappings, and this is %s", source.Kind)
		}
		pairs = append(pairs, source.Pairs...)
	}
	return pairs
}
