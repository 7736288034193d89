package typing

import (
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/reachflow/reachflow/internal/plan"
)

// argumentKinds is by the letters of plan.Takes.
var argumentKinds = map[byte]kind{
	't': kindText, 'i': kindNumber, 'n': kindNumber, 'l': kindList, 'L': kindList | kindNil,
	'o': kindObject, 's': kindText | kindList | kindObject,
}

// results holds the functions whose result does not depend on their arguments.
var results = func() map[string]Type {
	byName := map[string]Type{}
	add := func(t Type, names string) {
		for name := range strings.FieldsSeq(names) {
			byName[name] = t
		}
	}
	add(Integer, "len int indexOf lastIndexOf count bitand bitor bitxor bitnand bitnot bitshl bitshr bitushr")
	add(Integer.OrDoubt(), "findIndex findLastIndex")
	add(Number, "abs ceil floor round log2 float sum")
	add(Number.OrDoubt(), "mean median")
	add(Text, "type string trim trimPrefix trimSuffix upper lower toBase64 fromBase64 replace repeat join toJSON")
	add(Boolean, "hasPrefix hasSuffix all any none one")
	add(List(Text), "split splitAfter keys")
	add(List(Any), "flatten values toPairs")
	add(Mapping(Any), "fromPairs merge")
	return byName
}()

func (s *Scope) function(name string, args []ast.Node) Type {
	if len(args) > 0 && plan.TakesPredicate(name) {
		return s.loop(name, args)
	}
	types := s.each(args)
	for i, t := range types {
		if letter, what := plan.Takes(name, i); argumentKinds[letter] != 0 {
			s.need(args[i], t, argumentKinds[letter], name+" needs "+what)
		}
	}
	if t, isFixed := results[name]; isFixed {
		return t
	}
	var item Type
	for _, t := range types {
		if t.has(kindList | kindUnknown) {
			item = Union(item, t.Item())
		}
	}
	if item.IsNever() {
		item = Any
	}
	switch name {
	case "first", "last":
		return item.Doubted().OrDoubt()
	case "take", "reverse", "uniq", "sort", "concat":
		return List(item)
	case "majority":
		return Object(map[string]Type{"value": item.present().OrDoubt(), "count": Integer, "share": Number})
	}
	return Any
}

// loop types a function that takes a predicate.
func (s *Scope) loop(name string, args []ast.Node) Type {
	list := s.infer(args[0])
	s.need(args[0], list, kindList, name+" needs a list")
	item := s.itemOf(args[0], list)
	s.each(args[min(2, len(args)):])
	defer s.Enter()()
	s.Bind("#", item)
	s.Bind("#index", Integer)
	s.Bind("#acc", Any)
	if len(args) > 1 {
		body := s.infer(args[1])
		switch name {
		case "map":
			return List(body)
		case "sum":
			s.need(args[1], body, kindNumber, "sum needs numbers")
		case "reduce", "sortBy", "groupBy":
		default:
			s.need(args[1], body, kindBoolean, needsBoolean)
			s.Assume(args[1], true)
		}
	}
	switch kept := s.Lookup("#"); name {
	case "filter", "sortBy":
		return List(kept)
	case "find", "findLast":
		return kept.OrDoubt()
	case "groupBy":
		return Mapping(List(item))
	}
	if t, isFixed := results[name]; isFixed {
		return t
	}
	return Any
}
