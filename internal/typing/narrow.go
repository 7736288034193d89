package typing

import (
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"
)

// sieve keeps some of a type's values.
type sieve func(Type) Type

func equalTo(values []any) sieve {
	return func(t Type) Type {
		kept := t.keepingScalars(func(v any) bool { return slices.Contains(values, v) })
		if !slices.Contains(values, nil) {
			return kept.present()
		}
		if len(values) == 1 && t.IsAny() {
			return Union(t.absent(), Type{kinds: kindDoubt})
		} else if len(values) == 1 {
			return t.absent()
		}
		return kept
	}
}

func otherThan(values []any) sieve {
	return func(t Type) Type {
		t = t.keepingScalars(func(v any) bool { return !slices.Contains(values, v) })
		if slices.Contains(values, nil) {
			return t.present()
		}
		return t
	}
}

func (t Type) keepingScalars(keep func(any) bool) Type {
	if t.values == nil {
		return t
	}
	if t.values = slices.DeleteFunc(slices.Clone(t.values), func(v any) bool { return !keep(v) }); len(t.values) == 0 {
		t.kinds, t.values = t.kinds&^kindScalar, nil
	}
	return t
}

// narrow sifts the value at a place, and with it the objects that hold it.
func (s *Scope) narrow(p place, keep sieve) {
	v := s.variable(p.variable)
	s.work += v.Type.parts / 16
	v.Type, v.Guarded = v.Type.sifted(p.fields, keep), v.Guarded.sifted(p.fields, keep)
	s.impossible = s.impossible || v.Type.IsNever()
	s.bind(p.variable, v)
}

func (s *Scope) notNil(n ast.Node) {
	if p, ok := placeOf(n); ok {
		s.narrow(p, Type.present)
	}
}

// doubt keeps a place, and the objects that hold it, from being reported as nil.
func (s *Scope) doubt(p place) {
	for i := 0; i <= len(p.fields) && !s.isSpent(); i++ {
		s.narrow(place{p.variable, p.fields[:i]}, Type.Doubted)
	}
	if len(p.fields) > 0 && p.fields[0] == "status" {
		s.narrow(place{variable: p.variable}, Type.DoubtedThroughout)
	}
}

// sifted drops the forms of an object in which nothing is left of the field at path.
func (t Type) sifted(path []string, keep sieve) Type {
	if len(path) == 0 {
		return keep(t)
	}
	if keep(Nil).IsNever() {
		t = t.present()
	}
	shapes := t.shapes
	t.shapes = nil
	for _, s := range shapes {
		field, found := s.field(path[0])
		if field = field.sifted(path[1:], keep); field.IsNever() {
			continue
		}
		narrowed := *s
		if found {
			narrowed.fields = map[string]Type{}
			maps.Copy(narrowed.fields, s.fields)
			narrowed.fields[path[0]] = field
		}
		t.shapes = append(t.shapes, &narrowed)
	}
	if len(t.shapes) == 0 {
		t.kinds &^= kindObject
	}
	return t
}
