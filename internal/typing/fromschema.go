package typing

import (
	"maps"
	"slices"
	"strings"

	"github.com/reachflow/reachflow/internal/plan"
)

var schemaKinds = map[any]kind{
	"string": kindText, "integer": kindInteger, "number": kindNumber, "boolean": kindBoolean,
	"array": kindList, "object": kindObject, "null": kindNil,
}

// unfollowed are the keywords that can declare fields in ways that a Type does not hold.
var unfollowed = []string{"allOf", "anyOf", "oneOf", "$ref", "$dynamicRef", "if", "dependentSchemas", "patternProperties"}

// FromSchema is the type of the values that fit a schema. An object that lists
// its properties, and admits no others in so many words, has only those.
func FromSchema(schema plan.Schema) Type {
	root, err := plan.Decode(schema.JSON())
	if schema.IsZero() || err != nil {
		return Any
	}
	return (&schemaReader{root: root, refs: map[string]Type{}}).read(root)
}

type schemaReader struct {
	root any
	refs map[string]Type
}

func (r *schemaReader) read(document any) Type {
	s, _ := document.(map[string]any)
	if value, ok := s["const"]; ok {
		return enumOf([]any{value})
	}
	if values, ok := s["enum"].([]any); ok {
		return enumOf(values)
	}
	if s["type"] == nil && s["properties"] == nil {
		return r.combined(s)
	}
	names, isList := s["type"].([]any)
	if !isList {
		names = []any{s["type"]}
	}
	var t Type
	for _, name := range names {
		switch k := schemaKinds[name]; {
		case k == kindObject, name == nil:
			t = Union(t, r.object(s))
		case k == kindList && s["prefixItems"] != nil:
			t = Union(t, List(Any))
		case k == kindList:
			t = Union(t, List(r.read(s["items"])))
		default:
			t = Union(t, Type{kinds: k})
		}
	}
	if t.has(kindNil) {
		t.why = "it is optional"
		if s["default"] != nil {
			return t.Doubted()
		}
	}
	return t
}

func enumOf(values []any) (t Type) {
	if len(values) > maxValues {
		return Any
	}
	for _, v := range values {
		t = Union(t, Literal(v))
	}
	t.enum = t.values
	return t
}

// combined reads a schema that only points at others.
func (r *schemaReader) combined(s map[string]any) (t Type) {
	used := slices.DeleteFunc(slices.Clone(unfollowed), func(keyword string) bool { return s[keyword] == nil })
	if len(used) != 1 {
		return Any
	}
	parts, _ := s[used[0]].([]any)
	if ref, ok := s["$ref"].(string); ok {
		return r.follow(ref)
	} else if len(parts) == 0 || used[0] == "allOf" && len(parts) > 1 {
		return Any
	}
	for _, part := range parts {
		t = Union(t, r.read(part))
	}
	if s["default"] != nil {
		return t.Doubted()
	}
	return t
}

func (r *schemaReader) follow(ref string) Type {
	if t, seen := r.refs[ref]; seen {
		return t
	}
	r.refs[ref] = Any // what a schema that holds itself finds
	if pointer, ok := strings.CutPrefix(ref, "#/"); ok {
		at := r.root
		for key := range strings.SplitSeq(pointer, "/") {
			object, _ := at.(map[string]any)
			at = object[key]
		}
		r.refs[ref] = r.read(at)
	}
	return r.refs[ref]
}

func (r *schemaReader) object(s map[string]any) Type {
	properties, listsFields := s["properties"].(map[string]any)
	required, listsRequired := s["required"].([]any)
	o := shape{fields: map[string]Type{}}
	for _, name := range required {
		o.fields[plan.AsText(name)] = Any
		if property, _ := properties[plan.AsText(name)].(map[string]any); property["default"] == nil {
			o.required = append(o.required, plan.AsText(name))
		}
	}
	isPlain := !slices.ContainsFunc(unfollowed, func(keyword string) bool { return s[keyword] != nil })
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		field := r.read(properties[name])
		property, _ := properties[name].(map[string]any)
		switch _, isRequired := o.fields[name]; {
		case isRequired:
		case listsRequired && isPlain && property["default"] == nil:
			field = field.OrNil("it is optional")
		default:
			// Many schemas never say what is required, and their fields are there all the same.
			field = field.OrDoubt()
		}
		o.fields[name] = field
	}
	switch others := s["additionalProperties"]; {
	case !isPlain, s["unevaluatedProperties"] != nil && s["unevaluatedProperties"] != false:
		o.others = &Any
	case others == false:
		o.sealed = true
	case others != nil, !listsFields, len(properties) == 0:
		o.others = new(r.read(others))
	}
	return objectOf(o)
}
