package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reachflow/reachflow/internal/plan"
)

const inputUsage = "the input as `JSON`, or @FILE, or @- for stdin"

// readInput reads the value of --input. An empty one gives nil.
func (inv *Invocation) readInput(value string) (json.RawMessage, error) {
	if value == "" {
		return nil, nil
	}
	if path, ok := strings.CutPrefix(value, "@"); ok {
		return inv.readJSON(path)
	}
	return parseJSON("--input", []byte(value))
}

func parseJSON(name string, data []byte) (json.RawMessage, error) {
	if !utf8.Valid(data) {
		return nil, Usagef("%s is not UTF-8 text", name)
	}
	var raw json.RawMessage
	err := json.Unmarshal(data, &raw)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, Usagef("%s is not JSON: line %d: %w", name, bytes.Count(data[:e.Offset], []byte("\n"))+1, e)
	}
	return raw, err
}

// decodeExact keeps numbers as they are written.
func decodeExact(data []byte) (v any, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	ok = json.Valid(data) && decoder.Decode(&v) == nil
	return v, ok
}

// field is one key of -i, with the values that were given for it.
type field struct {
	key    string
	values []string
}

func parseFields(pairs []string) ([]field, error) {
	var fields []field
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" || !utf8.ValidString(pair) {
			return nil, Usagef("-i takes KEY=VALUE in UTF-8, not %q", pair)
		}
		if i := slices.IndexFunc(fields, func(f field) bool { return f.key == key }); i >= 0 {
			fields[i].values = append(fields[i].values, value)
		} else {
			fields = append(fields, field{key, []string{value}})
		}
	}
	return fields, nil
}

// setFields lays fields over an input, each with the type that the schema gives it.
func setFields(input json.RawMessage, fields []field, schema json.RawMessage) (json.RawMessage, error) {
	object := map[string]any{}
	if input != nil {
		v, _ := decodeExact(input)
		var ok bool
		if object, ok = v.(map[string]any); !ok {
			return nil, Usagef("-i sets a field, so --input must be a JSON object")
		}
	}
	root := newShape(schema)
	for _, f := range fields {
		if err := setField(object, root, f.key, f.values); err != nil {
			return nil, Usagef("-i %s: %w", f.key, err)
		}
	}
	return plan.Encode(object)
}

// setField goes into an object at each dot of key, unless the schema has a field of that very name.
func setField(object map[string]any, s shape, key string, values []string) (err error) {
	name, rest, nested := strings.Cut(key, ".")
	if !nested || s.declares(key) {
		object[key], err = s.field(key).convertAll(values)
		return err
	}
	if object[name] == nil {
		object[name] = map[string]any{}
	}
	inner, ok := object[name].(map[string]any)
	if !ok {
		return fmt.Errorf("%s is not an object", name)
	}
	return setField(inner, s.field(name), rest, values)
}
