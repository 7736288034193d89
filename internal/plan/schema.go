package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Limits on a schema.
const (
	maxSchemaBytes = 512 << 10
	maxSchemaDepth = 100
	// maxSchemaChecks bounds the subschemas that apply to one value, which a few
	// references to references can multiply without end.
	maxSchemaChecks = 10_000
)

const schemaURL = "reachflow:///schema"

// Schema is a compiled JSON Schema, 2020-12 unless it names another draft. It
// marshals as itself and is safe for concurrent use. The zero Schema takes anything.
type Schema struct{ *schema }

type schema struct {
	json json.RawMessage
	root *jsonschema.Schema
	// parts holds the subschemas by location, for messages.
	parts map[string]*jsonschema.Schema
}

var schemas = newCache(compileSchema)

// NewSchema compiles a schema. It can refer only to itself: no file or URL is
// ever loaded. Nothing, or null, gives the zero Schema.
func NewSchema(raw json.RawMessage) (Schema, error) {
	raw = bytes.TrimSpace(raw)
	if len(raw) == 0 || string(raw) == "null" {
		return Schema{}, nil
	}
	if len(raw) > maxSchemaBytes {
		return Schema{}, fmt.Errorf("the schema is larger than the limit of %d KiB", maxSchemaBytes>>10)
	}
	s, err := schemas.get(string(raw))
	return Schema{s}, err
}

func compileSchema(source string) (*schema, error) {
	document, err := Decode([]byte(source))
	if err != nil {
		return nil, fmt.Errorf("reading the schema: %w", err)
	}
	if _, err := settleNumbers(clone(document), MaxDepth-maxSchemaDepth); err != nil {
		return nil, fmt.Errorf("the schema is nested more than %d levels deep", maxSchemaDepth)
	}
	s := &schema{parts: map[string]*jsonschema.Schema{}}
	if s.json, err = Encode(document); err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err = compiler.AddResource(schemaURL, document); err == nil {
		s.root, err = compiler.Compile(schemaURL)
	}
	if err != nil {
		return nil, explainSchema(err, document)
	}
	s.index(s.root)
	counted := map[*jsonschema.Schema]int{}
	for _, part := range s.parts {
		if countChecks(part, counted) > maxSchemaChecks {
			return nil, fmt.Errorf("the schema refers to itself in a circle, or applies more than %d subschemas to one value", maxSchemaChecks)
		}
	}
	return s, nil
}

func explainSchema(err error, document any) error {
	var outside *jsonschema.LoadURLError
	if errors.As(err, &outside) {
		return fmt.Errorf("the schema refers to %s, but files and URLs are never loaded; put that schema under $defs",
			quote(strings.TrimPrefix(outside.URL, "reachflow:///")))
	}
	var invalid *jsonschema.SchemaValidationError
	var cause *jsonschema.ValidationError
	if errors.As(err, &invalid) && errors.As(invalid.Err, &cause) {
		return fmt.Errorf("not a valid JSON Schema: %s", new(schema).violations(cause, document)[0])
	}
	return fmt.Errorf("not a valid JSON Schema: %s", clip(strings.ReplaceAll(err.Error(), schemaURL, "")))
}

// sameValue lists the subschemas that apply to the very value that s does.
func sameValue(s *jsonschema.Schema) []*jsonschema.Schema {
	parts := slices.Concat([]*jsonschema.Schema{s.Ref, s.RecursiveRef, s.Not, s.If, s.Then, s.Else}, s.AllOf, s.AnyOf, s.OneOf)
	if s.DynamicRef != nil {
		parts = append(parts, s.DynamicRef.Ref)
	}
	return slices.AppendSeq(parts, maps.Values(s.DependentSchemas))
}

func (s *schema) index(part *jsonschema.Schema) {
	if part == nil || s.parts[part.Location] != nil {
		return
	}
	s.parts[part.Location] = part
	additional, _ := part.AdditionalProperties.(*jsonschema.Schema)
	inner := append(sameValue(part), additional, itemSchema(part), part.Contains, part.PropertyNames, part.UnevaluatedItems, part.UnevaluatedProperties)
	inner = slices.AppendSeq(append(inner, part.PrefixItems...), maps.Values(part.Properties))
	for _, next := range slices.AppendSeq(inner, maps.Values(part.PatternProperties)) {
		s.index(next)
	}
}

func itemSchema(s *jsonschema.Schema) *jsonschema.Schema {
	if older, ok := s.Items.(*jsonschema.Schema); ok {
		return older
	}
	return s.Items2020
}

func countChecks(s *jsonschema.Schema, counted map[*jsonschema.Schema]int) int {
	if n, ok := counted[s]; ok || s == nil {
		return n
	}
	counted[s] = maxSchemaChecks + 1 // what a circle finds
	n := 1
	for _, part := range sameValue(s) {
		n = min(n+countChecks(part, counted), maxSchemaChecks+1)
	}
	counted[s] = n
	return n
}

// IsZero tells that there is no schema.
func (s Schema) IsZero() bool { return s.schema == nil }

// JSON returns the schema, compact and with sorted keys, or nil for the zero Schema.
func (s Schema) JSON() json.RawMessage {
	if s.IsZero() {
		return nil
	}
	return bytes.Clone(s.json)
}

// WithDefaults returns v with the default of each field that it lacks, in
// objects at any depth. It does not change v.
func (s Schema) WithDefaults(v any) any {
	if s.IsZero() {
		return v
	}
	v = clone(v)
	fillDefaults(s.root, v)
	return v
}

func fillDefaults(s *jsonschema.Schema, v any) {
	if s == nil {
		return
	}
	switch v := v.(type) {
	case []any:
		for _, item := range v[min(len(v), len(s.PrefixItems)):] {
			fillDefaults(itemSchema(s), item)
		}
	case map[string]any:
		for name, field := range s.Properties {
			if given, ok := v[name]; ok {
				fillDefaults(field, given)
				continue
			}
			holder := field
			for holder.Default == nil && holder.Ref != nil {
				holder = holder.Ref
			}
			// A null that the field does not take only says that it may be left out.
			if holder.Default != nil && (*holder.Default != nil || field.Validate(nil) == nil) {
				v[name] = clone(*holder.Default)
			}
		}
	}
	fillDefaults(s.Ref, v)
	for _, part := range s.AllOf {
		fillDefaults(part, v)
	}
}

// MarshalJSON writes the schema, or null for the zero Schema.
func (s Schema) MarshalJSON() ([]byte, error) { return s.JSON().MarshalJSON() }

// UnmarshalJSON compiles a schema as NewSchema does.
func (s *Schema) UnmarshalJSON(data []byte) (err error) {
	*s, err = NewSchema(data)
	return err
}
