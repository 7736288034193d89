package typing

import (
	"strings"

	"github.com/expr-lang/expr/ast"
)

// place is a variable, and the written-out fields that follow it.
type place struct {
	variable string
	fields   []string
}

func (p place) String() string { return strings.Join(append([]string{p.variable}, p.fields...), ".") }

func placeOf(n ast.Node) (p place, ok bool) {
	switch n := n.(type) {
	case *ast.IdentifierNode:
		return place{variable: n.Value}, true
	case *ast.PointerNode:
		return place{variable: "#" + n.Name}, true
	case *ast.ChainNode:
		return placeOf(n.Node)
	case *ast.MemberNode:
		field, isNamed := n.Property.(*ast.StringNode)
		if !isNamed {
			return p, false
		}
		if p, ok = placeOf(n.Node); p.variable == "steps" || p.variable == "previous" {
			return place{variable: p.variable + "." + field.Value}, ok
		}
		p.fields = append(p.fields, field.Value)
	}
	return p, ok
}

// chain types a run of fields, indexes, slices and methods. cut is the nil that a ?. in it may give.
func (s *Scope) chain(n ast.Node) (t, cut Type) {
	switch n := n.(type) {
	case *ast.IdentifierNode, *ast.PointerNode:
		p, _ := placeOf(n)
		return s.Lookup(p.variable), cut
	case *ast.ChainNode:
		return s.chain(n.Node)
	case *ast.MemberNode:
		if _, isFirst := n.Node.(*ast.IdentifierNode); isFirst {
			if p, ok := placeOf(n); ok && len(p.fields) == 0 {
				return s.Lookup(p.variable), cut
			}
		}
		t, cut = s.receiver(n.Node, n.Property, n.Optional)
		return s.member(n, t), cut
	case *ast.SliceNode:
		t, cut = s.receiver(n.Node, n, n.Optional)
		for _, bound := range []ast.Node{n.From, n.To} {
			if bound != nil {
				s.need(bound, s.infer(bound), kindNumber, "a slice's bound must be an integer")
			}
		}
		if !s.need(n.Node, t, kindList|kindText, "only a list or text can be sliced") {
			return Any, cut
		}
		t.values, t.enum = nil, nil
		return t, cut
	case *ast.CallNode:
		method, isMethod := n.Callee.(*ast.MemberNode)
		if !isMethod {
			return s.function(n.Callee.String(), n.Arguments), cut
		}
		_, cut = s.receiver(method.Node, method.Property, method.Optional)
		s.each(n.Arguments)
		return Any, cut
	}
	return s.infer(n), cut
}

// receiver types what a field is read from, without its nil.
func (s *Scope) receiver(n, at ast.Node, optional bool) (t, cut Type) {
	t, cut = s.chain(n)
	if optional {
		cut = Union(cut, t.absent())
	} else if t.has(kindNil) {
		s.report(at, "%s may be nil%s; read it with ?. and give a default with ??", written(n), t.since())
	}
	return t.present(), cut
}

func (s *Scope) member(n *ast.MemberNode, of Type) Type {
	name, isNamed := n.Property.(*ast.StringNode)
	switch {
	case !isNamed:
		return s.index(n, of)
	case of.cannotBe(kindObject):
		hint := ""
		if of.has(kindList) {
			hint = "; pick an item with [0], or read each with map()"
		}
		s.report(name, "%s is %s, so it has no field %s%s", written(n.Node), of, show(name.Value), hint)
		return Any
	case of.IsNever():
		return of
	}
	field, found := of.field(name.Value)
	if !found {
		s.report(name, "%s has no field %s%s", written(n.Node), show(name.Value), choices(name.Value, of.FieldNames()))
	}
	return field
}

func (s *Scope) index(n *ast.MemberNode, of Type) Type {
	leave := s.Enter()
	s.notNil(n.Node) // a chain that is cut does not evaluate its index
	index := s.infer(n.Property)
	leave()
	switch of.kinds {
	case kindList:
		s.need(n.Property, index, kindNumber, "a list's index must be an integer")
		return s.itemOf(n.Node, of)
	case kindText:
		return Text
	}
	s.need(n.Node, of, kindList|kindText|kindObject, "only a list, text or an object has items")
	return Any
}

// itemOf gives a list's item. Which items a condition has tested cannot be told, so under one none is reported as nil.
func (s *Scope) itemOf(list ast.Node, t Type) Type {
	item := t.Item()
	if p, ok := placeOf(list); ok && len(s.tested[p.variable]) > 0 {
		return item.DoubtedThroughout()
	}
	return item
}

// DoubtedThroughout is Doubted for the value's fields and items too.
func (t Type) DoubtedThroughout() Type {
	if t.item != nil {
		t.item = new(t.item.DoubtedThroughout())
	}
	shapes := t.shapes
	t.shapes = nil
	for _, s := range shapes {
		doubted := *s
		doubted.fields = make(map[string]Type, len(s.fields))
		for name, field := range s.fields {
			doubted.fields[name] = field.DoubtedThroughout()
		}
		t.shapes = append(t.shapes, &doubted)
	}
	return t.Doubted()
}
