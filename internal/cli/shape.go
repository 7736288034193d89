package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// shape is what a JSON Schema says of one value's type: all the subschemas that
// may apply to it. It only guides the reading of text. The server validates.
type shape struct {
	root    any
	schemas []map[string]any
}

func newShape(schema json.RawMessage) shape {
	root, _ := decodeExact(schema)
	return shape{root: root}.of(root)
}

// of gathers schemas, with those that they combine or refer to.
func (s shape) of(pending ...any) shape {
	found, seen := shape{root: s.root}, map[string]bool{}
	for i := 0; i < len(pending); i++ {
		schema, ok := pending[i].(map[string]any)
		if !ok {
			continue
		}
		found.schemas = append(found.schemas, schema)
		for _, key := range []string{"allOf", "anyOf", "oneOf"} {
			list, _ := schema[key].([]any)
			pending = append(pending, list...)
		}
		if ref, ok := schema["$ref"].(string); ok && strings.HasPrefix(ref, "#") && !seen[ref] {
			seen[ref] = true
			target := s.root
			for _, name := range strings.Split(ref, "/")[1:] {
				target = member(target, strings.NewReplacer("~1", "/", "~0", "~").Replace(name))
			}
			pending = append(pending, target)
		}
	}
	return found
}

func member(v any, name string) any {
	object, _ := v.(map[string]any)
	return object[name]
}

func (s shape) under(path ...string) shape {
	var inner []any
	for _, schema := range s.schemas {
		var v any = schema
		for _, name := range path {
			v = member(v, name)
		}
		inner = append(inner, v)
	}
	return s.of(inner...)
}

func (s shape) declares(name string) bool { return len(s.under("properties", name).schemas) > 0 }

func (s shape) field(name string) shape {
	if s.declares(name) {
		return s.under("properties", name)
	}
	return s.under("additionalProperties")
}

// types is empty where the schema takes any.
func (s shape) types() []string {
	var types []string
	for _, schema := range s.schemas {
		names, _ := schema["type"].([]any)
		for _, name := range append(names, schema["type"]) {
			if name, ok := name.(string); ok {
				types = append(types, name)
			}
		}
		values, _ := schema["enum"].([]any)
		for _, v := range values {
			types = append(types, typeOf(v))
		}
		if v, ok := schema["const"]; ok {
			types = append(types, typeOf(v))
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}

func typeOf(v any) string {
	switch v := v.(type) {
	case string:
		return "string"
	case bool:
		return "boolean"
	case json.Number:
		if strings.ContainsAny(string(v), ".eE") {
			return "number"
		}
		return "integer"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "null"
}

// convertAll reads the values of one key. A list is one JSON list, or an item for each value.
func (s shape) convertAll(texts []string) (any, error) {
	types := s.types()
	takesList := slices.Contains(types, "array")
	if len(texts) == 1 {
		if v, err := s.convert(texts[0]); err == nil || !takesList {
			return v, err
		}
	} else if !takesList && len(types) > 0 {
		return nil, errors.New("it is given more than once, and is not a list")
	}
	list, item := make([]any, len(texts)), s.under("items")
	for i, text := range texts {
		var err error
		if list[i], err = item.convert(text); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (s shape) convert(text string) (any, error) {
	types := s.types()
	if slices.Contains(types, "string") {
		return text, nil
	}
	if word := strings.ToLower(text); slices.Contains(types, "boolean") && (word == "true" || word == "false") {
		return word == "true", nil
	}
	v, isJSON := decodeExact([]byte(text))
	switch {
	case len(types) == 0 && !isJSON:
		return text, nil
	case len(types) == 0, isJSON && slices.Contains(types, typeOf(v)):
		return v, nil
	case isJSON && typeOf(v) == "integer" && slices.Contains(types, "number"):
		return v, nil
	}
	return nil, fmt.Errorf("%q is not a JSON %s", text, strings.Join(types, " or "))
}
