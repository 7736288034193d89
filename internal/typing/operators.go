package typing

import (
	"slices"

	"github.com/expr-lang/expr/ast"
)

func (s *Scope) binary(n *ast.BinaryNode) Type {
	switch n.Operator {
	case "&&", "and", "||", "or":
		s.condition(n.Left)
		s.need(n.Right, s.inferIf(n.Left, isConjunction(n), n.Right), kindBoolean, needsBoolean)
		return outcomeOf(n)
	case "??":
		left := s.infer(n.Left)
		defer s.Enter()()
		s.markSubjects(n.Left)
		// Of two values that may each be nil, the author may know that one is there.
		return Union(left.present(), s.infer(n.Right).Doubted())
	}
	left, right := s.infer(n.Left), s.infer(n.Right)
	switch n.Operator {
	case "==", "!=":
		s.compare(n.Left, left, n.Right, right)
		s.compare(n.Right, right, n.Left, left)
	case "in":
		s.need(n.Right, right, kindList|kindObject|kindNil, "in needs a list or an object; for text, use contains")
		if list, ok := n.Right.(*ast.ArrayNode); ok {
			for _, item := range list.Nodes {
				s.compare(n.Left, left, item, s.quietly(item))
			}
		}
	case "contains", "startsWith", "endsWith", "matches":
		s.need(n.Left, left, kindText|kindNil, n.Operator+" needs text")
		s.need(n.Right, right, kindText|kindNil, n.Operator+" needs text")
	case "<", "<=", ">", ">=":
		s.operands(n, left, right, kindNumber|kindText, "numbers or text")
	default:
		return s.arithmetic(n, left, right)
	}
	return outcomeOf(n)
}

func isConjunction(n *ast.BinaryNode) bool { return n.Operator == "&&" || n.Operator == "and" }

// compare reports a written-out value that the other side is declared never to equal.
func (s *Scope) compare(n ast.Node, t Type, other ast.Node, value Type) {
	if _, isWritten := literal(other); !isWritten || value.values == nil {
		return
	}
	k, v := value.kinds, value.values[0]
	if value.has(kindNumber) {
		k = kindNumber
	}
	switch {
	case t.values != nil && t.enum == nil: // a constant of the flow, which its author may change
	case t.cannotBe(k):
		s.report(other, "%s is %s, so it never equals %s", written(n), t, show(v))
	case t.enum != nil && !slices.Contains(t.enum, v):
		s.report(other, "%s is never %s%s", written(n), show(v), among(v, t.enum))
	}
}

// operands checks both sides of an operator that takes two of a kind.
func (s *Scope) operands(n *ast.BinaryNode, left, right Type, k kind, what string) bool {
	rule := n.Operator + " needs " + what
	leftFits, rightFits := s.need(n.Left, left, k, rule), s.need(n.Right, right, k, rule)
	if !leftFits || !rightFits {
		return false
	}
	if left.cannotBe(kindText) && right.cannotBe(kindNumber) || left.cannotBe(kindNumber) && right.cannotBe(kindText) {
		s.report(n, "%s is %s and %s is %s, which %s cannot take; convert one with string(), int() or float()",
			written(n.Left), left, written(n.Right), right, n.Operator)
		return false
	}
	return true
}

func (s *Scope) arithmetic(n *ast.BinaryNode, left, right Type) Type {
	k, what := kindNumber, "numbers"
	if n.Operator == "+" {
		k, what = kindNumber|kindText, "numbers or text"
	}
	both := (left.kinds | right.kinds) &^ kindAbsent
	switch fits := s.operands(n, left, right, k, what); {
	case n.Operator == "..":
		return List(Integer)
	case fits && (left.present().kinds == kindText || right.present().kinds == kindText):
		return Text
	case !fits, both&^kindNumber != 0: // an unknown may be a time or a duration
		return Any
	case both == kindInteger && slices.Contains([]string{"+", "-", "*", "%"}, n.Operator):
		return Integer
	}
	return Number
}
