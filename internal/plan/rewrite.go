package plan

import (
	"fmt"

	"github.com/expr-lang/expr/ast"

	"github.com/reachflow/reachflow/internal/nearest"
)

// rewriter builds the tree that is run. It leaves the author's tree as it is,
// for messages to quote.
type rewriter struct {
	free map[*ast.IdentifierNode]bool
	// nodes counts what has been rewritten, which prices a loop's body.
	nodes     int
	inReduce  bool
	misplaced ast.Node
}

func (r *rewriter) rewrite(n ast.Node) ast.Node {
	r.nodes++
	switch n := n.(type) {
	case *ast.IdentifierNode:
		if r.free[n] {
			return call(n, lookUp)
		}
	case *ast.PointerNode:
		if n.Name == "acc" && !r.inReduce {
			r.misplaced = n
		}
	case *ast.BytesNode:
		return &ast.StringNode{Value: string(n.Value)}
	case *ast.VariableDeclaratorNode:
		return &ast.VariableDeclaratorNode{Name: n.Name, Value: r.rewrite(n.Value), Expr: r.rewrite(n.Expr)}
	case *ast.SequenceNode:
		return &ast.SequenceNode{Nodes: r.each(n.Nodes)}
	case *ast.ConditionalNode:
		return &ast.ConditionalNode{Cond: r.condition(n.Cond), Exp1: r.rewrite(n.Exp1), Exp2: r.rewrite(n.Exp2)}
	case *ast.UnaryNode:
		if n.Operator == "!" || n.Operator == "not" {
			return &ast.UnaryNode{Operator: n.Operator, Node: r.condition(n.Node)}
		}
		return r.site(n, sign)
	case *ast.BinaryNode:
		switch n.Operator {
		case "&&", "and", "||", "or":
			return &ast.BinaryNode{Operator: n.Operator, Left: r.condition(n.Left), Right: r.condition(n.Right)}
		case "??":
			return &ast.BinaryNode{Operator: n.Operator, Left: r.rewrite(n.Left), Right: r.rewrite(n.Right)}
		}
		return r.site(n, operate)
	case *ast.ChainNode, *ast.MemberNode, *ast.SliceNode, *ast.CallNode:
		chain, mayBeCut := r.chain(n)
		if mayBeCut {
			return call(n, endChain, chain)
		}
		return chain
	case *ast.ArrayNode:
		return r.site(n, makeList)
	case *ast.MapNode:
		return r.site(n, makeObject)
	case *ast.BuiltinNode:
		if loops[n.Name] != nil {
			return r.loop(n)
		}
		return r.site(n, callFunction)
	}
	return n
}

func (r *rewriter) each(nodes []ast.Node) []ast.Node {
	rewritten := make([]ast.Node, len(nodes))
	for i, n := range nodes {
		rewritten[i] = r.rewrite(n)
	}
	return rewritten
}

func (r *rewriter) site(n ast.Node, do action) ast.Node { return call(n, do, r.each(operands(n))...) }

func (r *rewriter) condition(n ast.Node) ast.Node { return call(n, needBoolean, r.rewrite(n)) }

func call(n ast.Node, do action, args ...ast.Node) ast.Node {
	return (&site{node: n, cost: 1, do: do}).call(args...)
}

func (s *site) call(args ...ast.Node) ast.Node {
	// $env is the value that the machine was started with: the evaluation.
	first := []ast.Node{&ast.IdentifierNode{Value: "$env"}, &ast.ConstantNode{Value: s}}
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: siteFunction}, Arguments: append(first, args...)}
}

// cutShort passes down a chain from a ?. that met nil, and is nil at the chain's end.
type cutShort struct{}

// chain rewrites a run of fields, indexes, slices and methods. The parser ends a
// chain at an index, but a?.b[0].c is one chain to its author, so the ends that
// it marks are passed over.
func (r *rewriter) chain(n ast.Node) (rewritten ast.Node, mayBeCut bool) {
	var optional bool
	var do action
	switch link := n.(type) {
	case *ast.ChainNode:
		return r.chain(link.Node)
	case *ast.MemberNode:
		optional, do = link.Optional, member
	case *ast.SliceNode:
		optional, do = link.Optional, slice
	case *ast.CallNode:
		method, ok := link.Callee.(*ast.MemberNode)
		if !ok {
			return r.site(n, callFunction), false
		}
		optional, do = method.Optional, callMethod
	default:
		return r.rewrite(n), false
	}
	args := operands(n)
	receiver, mayBeCut := r.chain(args[0])
	rest := r.each(args[1:])
	if !mayBeCut && !optional {
		return call(n, do, append([]ast.Node{receiver}, rest...)...), false
	}
	// An index or an argument is not evaluated once the chain is cut, as in a?.list[a.best].
	held := &ast.IdentifierNode{Value: "$receiver"}
	isCut := &site{node: n, cost: 1, do: func(_ *evaluation, _ ast.Node, args []any) (any, error) {
		return is[cutShort](args[0]) || optional && args[0] == nil, nil
	}}
	return &ast.VariableDeclaratorNode{Name: held.Value, Value: receiver, Expr: &ast.ConditionalNode{
		Cond: isCut.call(held),
		Exp1: &ast.ConstantNode{Value: cutShort{}},
		Exp2: (&site{node: n, do: do}).call(append([]ast.Node{held}, rest...)...),
	}}, true
}

func endChain(_ *evaluation, _ ast.Node, args []any) (any, error) {
	if _, cut := args[0].(cutShort); cut {
		return nil, nil
	}
	return args[0], nil
}

func lookUp(e *evaluation, n ast.Node, _ []any) (any, error) {
	name := n.(*ast.IdentifierNode).Value
	v, ok := e.env[name]
	if !ok {
		return nil, fmt.Errorf("unknown name %s%s", quote(name), nearest.Hint(name, sortedKeys(e.env)))
	}
	return v, nil
}

func needBoolean(_ *evaluation, n ast.Node, args []any) (any, error) {
	if _, ok := args[0].(bool); !ok {
		return nil, fmt.Errorf("%s, but a condition must be true or false", tell(n, args[0]))
	}
	return args[0], nil
}
