package typing

import (
	"github.com/expr-lang/expr/ast"
)

func (s *Scope) infer(n ast.Node) Type {
	if s.isSpent() {
		return Any
	}
	if t, ok := literal(n); ok {
		return t
	}
	switch n := n.(type) {
	case *ast.IdentifierNode, *ast.PointerNode, *ast.ChainNode, *ast.MemberNode, *ast.SliceNode, *ast.CallNode:
		t, cut := s.chain(n)
		return Union(t, cut)
	case *ast.BuiltinNode:
		return s.function(n.Name, n.Arguments)
	case *ast.PredicateNode:
		return s.infer(n.Node)
	case *ast.UnaryNode:
		if isNegation(n) {
			s.condition(n.Node)
			return outcomeOf(n)
		}
		t := s.infer(n.Node)
		if !s.need(n.Node, t, kindNumber, n.Operator+" needs a number") || t.IsAny() {
			return Any
		}
		return Type{kinds: t.kinds & kindNumber}
	case *ast.BinaryNode:
		return s.binary(n)
	case *ast.ConditionalNode:
		return s.conditional(n)
	case *ast.VariableDeclaratorNode:
		defer s.Enter()()
		s.Bind(n.Name, s.infer(n.Value))
		return s.infer(n.Expr)
	case *ast.SequenceNode:
		return s.each(n.Nodes)[len(n.Nodes)-1]
	case *ast.ArrayNode:
		var item Type
		for _, t := range s.each(n.Nodes) {
			item = Union(item, t)
		}
		return List(item)
	case *ast.MapNode:
		return s.object(n)
	}
	return Any
}

func literal(n ast.Node) (Type, bool) {
	switch n := n.(type) {
	case *ast.NilNode:
		return Nil, true
	case *ast.BoolNode:
		return Literal(n.Value), true
	case *ast.IntegerNode:
		return Literal(n.Value), true
	case *ast.FloatNode:
		return Literal(n.Value), true
	case *ast.StringNode:
		return Literal(n.Value), true
	}
	return Type{}, false
}

func isNegation(n *ast.UnaryNode) bool { return n.Operator == "!" || n.Operator == "not" }

func outcomeOf(test ast.Node) Type { return Type{kinds: kindBoolean, test: test} }

func (s *Scope) each(nodes []ast.Node) []Type {
	types := make([]Type, len(nodes))
	for i, n := range nodes {
		types[i] = s.infer(n)
	}
	return types
}

func (s *Scope) object(n *ast.MapNode) Type {
	o := shape{fields: map[string]Type{}}
	for _, entry := range n.Pairs {
		pair := entry.(*ast.PairNode)
		value := s.infer(pair.Value)
		if key, ok := pair.Key.(*ast.StringNode); ok {
			o.fields[key.Value] = value
		} else {
			s.infer(pair.Key)
			o.others = &Any
		}
	}
	return objectOf(o)
}

func (s *Scope) conditional(n *ast.ConditionalNode) Type {
	s.condition(n.Cond)
	return Union(s.inferIf(n.Cond, true, n.Exp1), s.inferIf(n.Cond, false, n.Exp2))
}

// inferIf gives the type of n where it is reached only if a condition came out so.
func (s *Scope) inferIf(condition ast.Node, outcome bool, n ast.Node) Type {
	defer s.Enter()()
	s.Assume(condition, outcome)
	return s.infer(n)
}

const needsBoolean = "a condition must be true or false"

func (s *Scope) condition(n ast.Node) { s.need(n, s.infer(n), kindBoolean, needsBoolean) }

// Condition gives the mistakes in an expression that must be true or false.
func (s *Scope) Condition(n ast.Node) []Problem {
	s.problems = nil
	s.condition(n)
	return s.problems
}

// need reports a value that is not of a kind, or may be nil, and tells whether all was well.
func (s *Scope) need(n ast.Node, t Type, k kind, rule string) bool {
	switch {
	case t.cannotBe(k), t.kinds == kindNil && k&kindNil == 0:
		s.report(start(n), "%s is %s, but %s", written(n), t, rule)
	case t.has(kindNil) && k&kindNil == 0:
		s.report(start(n), "%s may be nil%s, but %s; give a default with ??", written(n), t.since(), rule)
	default:
		return true
	}
	return false
}

func written(n ast.Node) string { return brief(n.String()) }

// start finds the node that an operand's text begins with.
func start(n ast.Node) ast.Node {
	switch n := n.(type) {
	case *ast.ChainNode:
		return start(n.Node)
	case *ast.MemberNode:
		return start(n.Node)
	case *ast.PredicateNode:
		return start(n.Node)
	case *ast.BinaryNode:
		return start(n.Left)
	}
	return n
}
