package agent

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
)

// schemaOf derives the schema of a function's input or output. Text has none.
func schemaOf(t reflect.Type) (*jsonschema.Schema, error) {
	if t == reflect.TypeFor[string]() {
		return nil, nil
	}
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct && t.Kind() != reflect.Map {
		return nil, fmt.Errorf("%s is not a struct, a map or string; put it in a struct's field", t)
	}
	special := specialTypes{}
	special.find(t, map[reflect.Type]bool{})
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: special})
	if err != nil {
		return nil, fmt.Errorf("deriving a schema: %w; json.RawMessage stands for any value", err)
	}
	loosen(schema)
	return schema, nil
}

// specialTypes holds the schemas of types whose JSON does not follow from their kind.
type specialTypes map[reflect.Type]*jsonschema.Schema

func (special specialTypes) find(t reflect.Type, seen map[reflect.Type]bool) {
	if seen[t] {
		return
	}
	seen[t] = true
	if schema := ownSchema(t); schema != nil {
		special[t] = schema
		return
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		special.find(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			special.find(field.Type, seen)
		}
	}
}

func ownSchema(t reflect.Type) *jsonschema.Schema {
	value := reflect.New(t).Interface()
	enum, isEnum := value.(interface{ Enum() []string })
	_, writesText := value.(encoding.TextMarshaler)
	_, writesJSON := value.(json.Marshaler)
	switch {
	case isEnum:
		schema := &jsonschema.Schema{Type: "string"}
		for _, word := range enum.Enum() {
			schema.Enum = append(schema.Enum, word)
		}
		return schema
	case t.PkgPath() == "time" && writesText, writesText && !writesJSON:
		return &jsonschema.Schema{Type: "string"}
	case writesJSON:
		return &jsonschema.Schema{Types: []string{"null", "boolean", "number", "string", "array", "object"}}
	case t == reflect.TypeFor[json.Number]():
		return &jsonschema.Schema{Type: "number"}
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return &jsonschema.Schema{Types: []string{"null", "string"}, ContentEncoding: "base64"}
	}
	return nil
}

// loosen opens structs to other fields, so that adding one breaks no caller,
// and allows the null that a nil map or a nil pointer to an enum is written as.
func loosen(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if rest := s.AdditionalProperties; rest != nil && rest.Not != nil {
		s.AdditionalProperties = nil
	} else if rest != nil && s.Type != "" {
		s.Type, s.Types = "", []string{"null", s.Type}
	}
	if s.Enum != nil && s.Types != nil {
		s.Enum = append(s.Enum[:len(s.Enum):len(s.Enum)], nil)
	}
	loosen(s.Items)
	loosen(s.AdditionalProperties)
	for _, field := range s.Properties {
		loosen(field)
	}
}
