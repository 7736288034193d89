// Package typing works out what values an expression can have, from schemas and
// from the conditions around it. It reports only what it is sure of: whatever it
// cannot follow is Any, which fits everywhere.
package typing

import (
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

type kind uint16

const (
	kindText kind = 1 << iota
	kindInteger
	kindFraction
	kindBoolean
	kindList
	kindObject
	kindNil
	// kindDoubt is a nil that the author may well have ruled out. It is never reported.
	kindDoubt
	kindUnknown

	kindNumber = kindInteger | kindFraction
	kindScalar = kindText | kindNumber | kindBoolean
	kindAbsent = kindNil | kindDoubt
)

// Past these bounds a type loses detail, so that no work on it is costly.
const (
	maxParts  = 2000
	maxShapes = 12
	maxValues = 500
)

// Type is a set of values, and never changes. The zero Type is the empty set:
// that of a step which always fails.
type Type struct {
	kinds kind
	// values, unless nil, lists every scalar in the set.
	values []any
	// enum is what a schema declares, however values has been narrowed since.
	enum   []any
	item   *Type
	shapes []*shape
	// why says how nil comes about.
	why string
	// test is the condition that a boolean is the outcome of.
	test  ast.Node
	parts int
}

// shape is one of the forms that an object may have.
type shape struct {
	fields   map[string]Type
	required []string
	// others is the type of undeclared fields, and nil if there are none.
	others *Type
	// sealed tells that an undeclared field is refused, not just dropped.
	sealed bool
	parts  int
}

// The plain types.
var (
	Any     = Type{kinds: kindUnknown}
	Nil     = Type{kinds: kindNil}
	Text    = Type{kinds: kindText}
	Integer = Type{kinds: kindInteger}
	Number  = Type{kinds: kindNumber}
	Boolean = Type{kinds: kindBoolean}
)

// Literal is the type of one scalar.
func Literal(v any) Type {
	switch v := v.(type) {
	case nil:
		return Nil
	case string:
		return Type{kinds: kindText, values: []any{v}}
	case bool:
		return Type{kinds: kindBoolean, values: []any{v}}
	case int:
		return Type{kinds: kindInteger, values: []any{float64(v)}}
	case float64:
		if v == float64(int64(v)) {
			return Literal(int(v))
		}
		return Type{kinds: kindFraction, values: []any{v}}
	}
	return Any
}

// OneOf is the type of text that is declared to be among enum, and known to be among values.
func OneOf(enum []string, values ...string) Type {
	t := Text
	for _, word := range enum {
		if t.enum = append(t.enum, word); len(values) == 0 || slices.Contains(values, word) {
			t.values = append(t.values, word)
		}
	}
	return t
}

// List is the type of lists of item.
func List(item Type) Type {
	if item.parts >= maxParts {
		item = Any
	}
	return Type{kinds: kindList, item: &item, parts: item.parts + 1}
}

// Object is the type of objects with just these fields. It keeps the map.
func Object(fields map[string]Type) Type { return objectOf(shape{fields: fields}) }

// Mapping is the type of objects with any keys.
func Mapping(value Type) Type { return objectOf(shape{others: &value}) }

func objectOf(s shape) Type {
	if s.others != nil && s.others.parts >= maxParts/2 {
		s.others = &Any
	}
	if s.parts = s.count(); s.parts > maxParts {
		for name, field := range s.fields {
			if field.parts > maxParts/len(s.fields) {
				s.fields[name] = Any
			}
		}
		s.parts = s.count()
	}
	return Type{kinds: kindObject, shapes: []*shape{&s}, parts: s.parts}
}

func (s shape) count() int {
	parts := 1 + len(s.fields)
	for _, field := range s.fields {
		parts += field.parts
	}
	if s.others != nil {
		parts += s.others.parts
	}
	return parts
}

// IsNever tells that no value has the type.
func (t Type) IsNever() bool { return t.kinds == 0 }

// IsAny tells that nothing is known of the value, unless that it may be nil.
func (t Type) IsAny() bool { return t.has(kindUnknown) }

func (t Type) has(k kind) bool { return t.kinds&k != 0 }

// cannotBe tells that the value, where it is not nil, is surely of another kind.
func (t Type) cannotBe(k kind) bool { return t.kinds&^kindAbsent != 0 && !t.has(k|kindUnknown) }

// OrNil adds nil, for a reason that completes "it may be nil, since".
func (t Type) OrNil(why string) Type { return Union(t, Type{kinds: kindNil, why: why}) }

// OrDoubt adds a nil that is never reported.
func (t Type) OrDoubt() Type { return Union(t, Type{kinds: kindDoubt}) }

// Doubted keeps the type's nil from being reported.
func (t Type) Doubted() Type {
	if t.has(kindNil) {
		t.kinds = t.kinds&^kindNil | kindDoubt
	}
	return t
}

func (t Type) present() Type {
	t.kinds, t.why = t.kinds&^kindAbsent, ""
	return t
}

func (t Type) absent() Type { return Type{kinds: t.kinds & kindAbsent, why: t.why} }

// Item is the type of a list's items.
func (t Type) Item() Type {
	if t.item == nil || t.IsAny() {
		return Any
	}
	return *t.item
}

// Field is the type of an object's field.
func (t Type) Field(name string) Type {
	field, _ := t.field(name)
	return field
}

// field also tells whether the object can have the field at all.
func (t Type) field(name string) (field Type, found bool) {
	if t.IsAny() || !t.has(kindObject) {
		return Any, true
	}
	for _, s := range t.shapes {
		one, has := s.field(name)
		field, found = Union(field, one), found || has
	}
	if !found {
		return Any, false
	}
	return field, true
}

func (s *shape) field(name string) (field Type, found bool) {
	if field, found = s.fields[name]; found {
		return field, true
	}
	if s.others != nil {
		return s.others.OrDoubt(), true
	}
	return Type{kinds: kindDoubt}, false
}

// FieldNames lists, in order, the fields that an object declares.
func (t Type) FieldNames() (names []string) {
	for _, s := range t.shapes {
		names = slices.AppendSeq(names, maps.Keys(s.fields))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// String names the type as a message would.
func (t Type) String() string {
	if t.IsAny() {
		return "any value"
	}
	if t.has(kindFraction) {
		t.kinds &^= kindInteger
	}
	var names []string
	for i, name := range []string{"text", "an integer", "a number", "a boolean", "a list", "an object"} {
		if t.has(1 << i) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return "nil"
	}
	return strings.Join(names, " or ")
}
