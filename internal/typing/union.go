package typing

import (
	"cmp"
	"maps"
	"slices"
)

// Union is the type of a value that has either type.
func Union(a, b Type) Type {
	switch {
	case a.IsNever():
		return b
	case b.IsNever():
		return a
	}
	u := Type{kinds: a.kinds | b.kinds, why: cmp.Or(a.why, b.why)}
	if u.IsAny() {
		u.kinds &= kindUnknown | kindAbsent
		return u
	}
	u.values, u.enum = uniteScalars(a, b)
	if u.item = cmp.Or(a.item, b.item); a.item != nil && b.item != nil && a.item != b.item {
		u.item = new(Union(*a.item, *b.item))
	}
	u.shapes = unite(a.shapes, b.shapes)
	for _, s := range u.shapes {
		u.parts += s.parts
	}
	if len(u.shapes) > maxShapes || len(u.shapes) > 1 && u.parts > 2*maxParts {
		u.shapes, u.parts = Mapping(Any).shapes, 1
	}
	if u.item != nil {
		u.parts += 1 + u.item.parts
	}
	return u
}

func uniteScalars(a, b Type) (values, enum []any) {
	switch {
	case !a.has(kindScalar):
		return b.values, b.enum
	case !b.has(kindScalar):
		return a.values, a.enum
	case a.values == nil || b.values == nil || len(a.values)+len(b.values) > maxValues:
		return nil, nil
	}
	values = unite(a.values, b.values)
	if a.enum != nil || b.enum != nil {
		enum = unite(unite(a.enum, b.enum), values)
	}
	return values, enum
}

func unite[T comparable](a, b []T) []T {
	if len(a) == 0 || len(a) == len(b) && &a[0] == &b[0] {
		return b
	}
	all := slices.Clip(a)
	for _, v := range b {
		if !slices.Contains(a, v) {
			all = append(all, v)
		}
	}
	return all
}

// Over is the type of a value that has both types, where t is the more exact one.
func (t Type) Over(known Type) Type {
	switch {
	case t.IsAny():
		return known
	case known.IsAny(), known.IsNever():
		return t
	}
	if !known.has(kindAbsent) {
		t = t.present()
	}
	if t.item != nil {
		t.item = new(t.item.Over(known.Item()))
	}
	shapes := t.shapes
	t.shapes = nil
	for _, s := range shapes {
		both := shape{fields: map[string]Type{}, required: s.required}
		maps.Copy(both.fields, s.fields)
		for _, name := range known.FieldNames() {
			own, declared := s.fields[name]
			if both.fields[name] = known.Field(name); declared {
				both.fields[name] = own.Over(known.Field(name))
			}
		}
		if slices.ContainsFunc(known.shapes, (*shape).isOpen) {
			both.others = &Any
		}
		joined := objectOf(both)
		t.shapes, t.parts = append(t.shapes, joined.shapes...), max(t.parts, joined.parts)
	}
	return t
}

func (s *shape) isOpen() bool { return s.others != nil }
