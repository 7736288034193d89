package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reachflow/reachflow/internal/nearest"
)

var shortTypes = []string{"string", "integer", "number", "boolean", "object", "file", "any"}

// keywords tell a field's JSON Schema from a nested short form, which a
// validator would take as a schema that checks nothing.
var keywords = strings.Fields(`
	type enum const default description title examples deprecated readOnly writeOnly format
	minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern
	items prefixItems contains minContains maxContains minItems maxItems uniqueItems unevaluatedItems
	properties patternProperties additionalProperties unevaluatedProperties propertyNames required
	minProperties maxProperties dependentRequired dependentSchemas
	allOf anyOf oneOf not if then else contentEncoding contentMediaType contentSchema
	$schema $id $ref $defs $anchor $dynamicRef $dynamicAnchor $comment`)

// FieldType reads one field of the short form: a type's name in any letter case,
// with [] for a list and ? for optional, or a JSON Schema, which a default makes optional.
// A field marked ? takes null too, which is what an expression gives for a missing value.
func FieldType(spec any) (schema map[string]any, optional bool, err error) {
	switch spec := spec.(type) {
	case string:
		return namedType(spec)
	case map[string]any:
		_, optional = spec["default"]
		if err := checkFieldSchema(spec); err != nil {
			return nil, false, err
		}
		return clone(spec).(map[string]any), optional, nil
	}
	return nil, false, fmt.Errorf(`the type is %s; write a name like string, "string[]" or "string?", or a JSON Schema`, describe(spec))
}

func namedType(spec string) (schema map[string]any, optional bool, err error) {
	name, optional := strings.CutSuffix(strings.ToLower(strings.TrimSpace(spec)), "?")
	lists := 0
	for ; strings.HasSuffix(name, "[]") && lists < maxSchemaDepth; lists++ {
		name = strings.TrimSuffix(name, "[]")
	}
	switch {
	case name == "any":
		schema = map[string]any{}
	case name == "file":
		text := func() any { return map[string]any{"type": "string"} }
		schema = map[string]any{"type": "object", "required": []any{"url"}, "properties": map[string]any{
			"name": text(), "media_type": text(), "url": text(), "size": map[string]any{"type": "integer", "minimum": 0},
		}}
	case slices.Contains(shortTypes, name):
		schema = map[string]any{"type": name}
	default:
		return nil, false, fmt.Errorf("unknown type %s (the types are %s, then [] for a list, then ? for optional)%s",
			quote(spec), strings.Join(shortTypes, ", "), typeHint(name))
	}
	for range lists {
		schema = map[string]any{"type": "array", "items": schema}
	}
	if optional && schema["type"] != nil {
		schema["type"] = []any{schema["type"], "null"}
	}
	return schema, optional, nil
}

// typeHint knows the names that other languages give these types.
func typeHint(name string) string {
	meant := map[string]string{
		"int": "integer", "float": "number", "double": "number", "bool": "boolean", "str": "string",
		"text": "string", "map": "object", "dict": "object", "array": "any[]", "list": "any[]",
	}[name]
	if meant != "" {
		return fmt.Sprintf("; did you mean %q?", meant)
	}
	return nearest.Hint(name, shortTypes)
}

func checkFieldSchema(spec map[string]any) error {
	for _, key := range sortedKeys(spec) {
		if !slices.Contains(keywords, key) && !strings.HasPrefix(key, "x-") {
			return fmt.Errorf("%s is not a JSON Schema keyword (an object's fields go under properties)%s", quote(key), nearest.Hint(key, keywords))
		}
	}
	s, err := schemaOf(spec)
	if err != nil {
		return err
	}
	if fallback := spec["default"]; fallback != nil {
		if violations := s.Validate(adopt(fallback)); len(violations) > 0 {
			return fmt.Errorf("the default does not fit its own schema: %s", violations[0])
		}
	}
	return nil
}

// ShortForm makes the schema of an object with the given fields. If it is
// closed, any other field is a violation.
func ShortForm(fields map[string]any, closed bool) (Schema, error) {
	properties := map[string]any{}
	var required []string
	var mistakes []error
	for _, name := range sortedKeys(fields) {
		field, optional, err := FieldType(fields[name])
		if err != nil {
			mistakes = append(mistakes, fmt.Errorf("field %s: %w", quote(name), err))
		}
		properties[name] = field
		if !optional {
			required = append(required, name)
		}
	}
	if len(mistakes) > 0 {
		return Schema{}, errors.Join(mistakes...)
	}
	object := map[string]any{"type": "object", "properties": properties}
	if len(required) > 0 {
		object["required"] = required
	}
	if closed {
		object["additionalProperties"] = false
	}
	return schemaOf(object)
}

func schemaOf(document any) (Schema, error) {
	raw, err := Encode(document)
	if err != nil {
		return Schema{}, err
	}
	return NewSchema(raw)
}
