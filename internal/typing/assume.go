package typing

import (
	"slices"

	"github.com/expr-lang/expr/ast"
)

// Assume narrows the names in a condition to the values that give it an outcome.
// It lasts until the function from an earlier Enter is called.
func (s *Scope) Assume(condition ast.Node, outcome bool) {
	if condition != nil && !s.isSpent() {
		s.markSubjects(condition)
		s.assume(condition, outcome, maxIndirection)
	}
}

// maxIndirection is through how many named booleans a condition is followed.
const maxIndirection = 3

func (s *Scope) assume(n ast.Node, outcome bool, indirection int) {
	if s.isSpent() {
		return
	}
	if p, ok := placeOf(n); ok {
		test := s.quietly(n).test
		s.narrow(p, equalTo([]any{outcome}))
		if test != nil && indirection > 0 {
			s.markSubjects(test)
			s.assume(test, outcome, indirection-1)
		}
		return
	}
	switch n := n.(type) {
	case *ast.PredicateNode:
		s.assume(n.Node, outcome, indirection)
		return
	case *ast.UnaryNode:
		if isNegation(n) {
			s.assume(n.Node, !outcome, indirection)
			return
		}
	case *ast.BinaryNode:
		if s.assumeBinary(n, outcome, indirection) {
			return
		}
	}
	// The condition is not followed, so it may have ruled out any nil that it reads.
	for _, p := range s.places(n) {
		s.doubt(p)
	}
}

func (s *Scope) assumeBinary(n *ast.BinaryNode, outcome bool, indirection int) (followed bool) {
	switch n.Operator {
	case "&&", "and", "||", "or":
		left := func() { s.assume(n.Left, outcome, indirection) }
		right := func() { s.assume(n.Right, outcome, indirection) }
		if isConjunction(n) == outcome {
			left()
			right()
		} else {
			s.either(left, right)
		}
		return true
	case "==", "!=":
		equal := outcome == (n.Operator == "==")
		return s.assumeAmong(n.Left, []ast.Node{n.Right}, equal) || s.assumeAmong(n.Right, []ast.Node{n.Left}, equal)
	case "in":
		if list, ok := n.Right.(*ast.ArrayNode); ok {
			return s.assumeAmong(n.Left, list.Nodes, outcome)
		}
		if key, ok := n.Left.(*ast.StringNode); ok {
			for _, p := range s.places(&ast.MemberNode{Node: n.Right, Property: key}) {
				s.doubt(p)
			}
		}
	}
	return false
}

// assumeAmong narrows n to some written-out values, or to all but them.
func (s *Scope) assumeAmong(n ast.Node, candidates []ast.Node, among bool) (followed bool) {
	p, ok := placeOf(n)
	var values []any
	for _, candidate := range candidates {
		t, isWritten := literal(candidate)
		if ok = ok && isWritten; t.values == nil {
			t.values = []any{nil}
		}
		values = append(values, t.values[0])
	}
	if ok && among {
		s.narrow(p, equalTo(values))
	} else if ok {
		s.narrow(p, otherThan(values))
	}
	return ok
}

// either keeps what follows from both of two assumptions, one of which holds.
func (s *Scope) either(first, second func()) {
	a, aIsImpossible := s.supposing(first)
	b, bIsImpossible := s.supposing(second)
	s.impossible = aIsImpossible && bIsImpossible
	if aIsImpossible {
		a = b
	} else if bIsImpossible {
		b = a
	}
	for name, v := range a {
		if other, ok := b[name]; ok {
			s.bind(name, Variable{Union(v.Type, other.Type), v.Guards, Union(v.Guarded, other.Guarded)})
		}
	}
}

func (s *Scope) supposing(assume func()) (narrowed map[string]Variable, impossible bool) {
	mark := len(s.trail)
	defer s.Enter()()
	assume()
	narrowed = map[string]Variable{}
	for _, c := range s.trail[mark:] {
		if c.name != "" {
			narrowed[c.name] = s.bound[c.name]
		}
	}
	return narrowed, s.impossible
}

// placeFinder gathers the places in an expression, each after those that it extends.
type placeFinder struct {
	found []place
	nodes int
}

func (f *placeFinder) Visit(n *ast.Node) {
	f.nodes++
	p, ok := placeOf(*n)
	if !ok {
		return
	}
	switch (*n).(type) {
	case *ast.MemberNode, *ast.ChainNode:
		f.found[len(f.found)-1] = p
	default:
		f.found = append(f.found, p)
	}
}

func (s *Scope) places(n ast.Node) []place {
	var f placeFinder
	ast.Walk(&n, &f)
	s.work += f.nodes
	return f.found
}

// Subjects lists what a condition reads, as Variable.Guards names it.
func (s *Scope) Subjects(condition ast.Node) (subjects []string) {
	if condition == nil {
		return nil
	}
	for _, p := range s.places(condition) {
		subjects = append(subjects, p.String())
		if v := s.variable(p.variable); len(v.Guards) > 0 {
			subjects = append(subjects, p.variable)
		}
	}
	slices.Sort(subjects)
	return slices.Compact(subjects)
}

func (s *Scope) markSubjects(condition ast.Node) {
	for _, p := range s.places(condition) {
		s.markTested(p.String(), "")
		s.markTested(p.variable, "")
		for _, guard := range s.variable(p.variable).Guards {
			s.work++
			s.markTested(guard, p.variable)
		}
	}
}
