package typing

import (
	"slices"

	"github.com/reachflow/reachflow/internal/plan"
)

// schemaDepth is how deep a written schema describes a value.
const schemaDepth = 12

// Schema describes the type. It is zero where nothing is known, or the type is too large to write.
func (t Type) Schema() plan.Schema {
	document := t.document(schemaDepth)
	raw, err := plan.Encode(document)
	if err != nil || len(document) == 0 {
		return plan.Schema{}
	}
	schema, err := plan.NewSchema(raw)
	if err != nil {
		return plan.Schema{}
	}
	return schema
}

func (t Type) document(depth int) map[string]any {
	s := map[string]any{}
	if t.IsAny() || t.IsNever() || depth == 0 {
		return s
	}
	if t.has(kindFraction) {
		t.kinds &^= kindInteger
	}
	var names []any
	for i, name := range []string{"string", "integer", "number", "boolean", "array", "object"} {
		if t.has(1 << i) {
			names = append(names, name)
		}
	}
	if t.has(kindAbsent) {
		names = append(names, "null")
	}
	if s["type"] = names; len(names) == 1 {
		s["type"] = names[0]
	}
	if t.enum != nil && t.kinds&^kindScalar == 0 {
		s["enum"] = t.enum
	}
	if items := t.Item().document(depth - 1); len(items) > 0 {
		s["items"] = items
	}
	t.describeFields(s, depth)
	return s
}

func (t Type) describeFields(s map[string]any, depth int) {
	properties, required := map[string]any{}, []string{}
	for _, name := range t.FieldNames() {
		field := t.Field(name)
		if properties[name] = field.document(depth - 1); !field.has(kindAbsent) {
			required = append(required, name)
		}
	}
	if len(properties) == 0 {
		return
	}
	if s["properties"] = properties; len(required) > 0 {
		s["required"] = required
	}
	if slices.ContainsFunc(t.shapes, (*shape).isOpen) {
		s["additionalProperties"] = true
	}
}
