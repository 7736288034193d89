package plan

import "github.com/expr-lang/expr/ast"

// operands lists the nodes whose values n works on. A method's receiver comes
// first, an object's keys and values alternate, and a slice's missing bound is nil.
func operands(n ast.Node) []ast.Node {
	switch n := n.(type) {
	case *ast.UnaryNode:
		return []ast.Node{n.Node}
	case *ast.BinaryNode:
		return []ast.Node{n.Left, n.Right}
	case *ast.ChainNode:
		return []ast.Node{n.Node}
	case *ast.MemberNode:
		return []ast.Node{n.Node, n.Property}
	case *ast.SliceNode:
		return []ast.Node{n.Node, orNil(n.From), orNil(n.To)}
	case *ast.CallNode:
		if method, ok := n.Callee.(*ast.MemberNode); ok {
			return append([]ast.Node{method.Node}, n.Arguments...)
		}
		return n.Arguments
	case *ast.BuiltinNode:
		return n.Arguments
	case *ast.PredicateNode:
		return []ast.Node{n.Node}
	case *ast.ConditionalNode:
		return []ast.Node{n.Cond, n.Exp1, n.Exp2}
	case *ast.VariableDeclaratorNode:
		return []ast.Node{n.Value, n.Expr}
	case *ast.SequenceNode:
		return n.Nodes
	case *ast.ArrayNode:
		return n.Nodes
	case *ast.MapNode:
		var flat []ast.Node
		for _, pair := range n.Pairs {
			flat = append(flat, pair.(*ast.PairNode).Key, pair.(*ast.PairNode).Value)
		}
		return flat
	}
	return nil
}

func orNil(n ast.Node) ast.Node {
	if n == nil {
		return &ast.NilNode{}
	}
	return n
}

// callee names the function or method that n calls.
func callee(n ast.Node) (name string, isMethod bool) {
	switch n := n.(type) {
	case *ast.BuiltinNode:
		return n.Name, false
	case *ast.CallNode:
		if method, ok := n.Callee.(*ast.MemberNode); ok {
			return method.Property.(*ast.StringNode).Value, true
		}
		return n.Callee.String(), false
	}
	return "", false
}
