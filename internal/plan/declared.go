package plan

import "github.com/santhosh-tekuri/jsonschema/v6"

// Declared returns v without the fields that the schema does not declare, at any
// depth. An object whose schema names no fields, or admits others, keeps them all.
// It does not change v.
func (s Schema) Declared(v any) any {
	if s.IsZero() {
		return v
	}
	return declared([]*jsonschema.Schema{s.root}, v)
}

// declared keeps what any of the schemas declares.
func declared(schemas []*jsonschema.Schema, v any) any {
	if !is[[]any](v) && !is[map[string]any](v) || len(schemas) == 0 {
		return v
	}
	schemas = applying(schemas)
	if list, ok := v.([]any); ok {
		var inner []*jsonschema.Schema
		for _, s := range schemas {
			if item := itemSchema(s); len(s.PrefixItems) > 0 {
				return v
			} else if item != nil {
				inner = append(inner, item)
			}
		}
		kept := make([]any, len(list))
		for i, item := range list {
			kept[i] = declared(inner, item)
		}
		return kept
	}
	fields, closed := declaredFields(schemas)
	kept := map[string]any{}
	for name, value := range v.(map[string]any) {
		if inner, ok := fields[name]; ok || !closed {
			kept[name] = declared(inner, value)
		}
	}
	return kept
}

// applying adds every subschema that applies to the same value.
func applying(schemas []*jsonschema.Schema) (all []*jsonschema.Schema) {
	seen := map[*jsonschema.Schema]bool{nil: true}
	var add func([]*jsonschema.Schema)
	add = func(more []*jsonschema.Schema) {
		for _, s := range more {
			if !seen[s] {
				seen[s], all = true, append(all, s)
				add(sameValue(s))
			}
		}
	}
	add(schemas)
	return all
}

func declaredFields(schemas []*jsonschema.Schema) (fields map[string][]*jsonschema.Schema, closed bool) {
	fields = map[string][]*jsonschema.Schema{}
	open := false
	for _, s := range schemas {
		for name, field := range s.Properties {
			fields[name], closed = append(fields[name], field), true
		}
		for _, name := range s.Required {
			if _, ok := fields[name]; !ok {
				fields[name] = nil
			}
		}
		open = open || s.AdditionalProperties != nil && s.AdditionalProperties != false || len(s.PatternProperties) > 0 || admitsAny(s.UnevaluatedProperties)
	}
	return fields, closed && !open
}

// admitsAny tells that s is given, and is not the schema false.
func admitsAny(s *jsonschema.Schema) bool { return s != nil && (s.Bool == nil || *s.Bool) }
