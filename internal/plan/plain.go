package plan

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// adopt gives a value as one of the types that expressions work on: those of
// Decode, times, durations and time zones.
func adopt(v any) any {
	switch typed := v.(type) {
	case nil, bool, int, float64, string, json.Number, []any, map[string]any,
		time.Time, time.Duration, *time.Location, cutShort, map[any][]any:
		return v
	case []string:
		return listOf(typed)
	}
	if recoded, err := recode(v); err == nil {
		return recoded
	}
	return v
}

func listOf(texts []string) []any {
	list := make([]any, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}

// plain copies a result into the types of Decode, so that it is the same
// before and after a trip through a run's history.
func (e *evaluation) plain(v any) (any, error) { return e.copyPlain(v, 0, e.spendResult) }

// copyPlain tells grow of each part's rough size as JSON.
func (e *evaluation) copyPlain(v any, depth int, grow func(bytes int) error) (any, error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	if err := errors.Join(e.spend(1, 0), grow(2)); err != nil {
		return nil, err
	}
	switch v := adopt(v).(type) {
	case nil, bool:
		return v, grow(len("null") - 1)
	case int:
		return v, grow(len(strconv.Itoa(v)) - 1)
	case json.Number:
		return v, grow(len(v))
	case float64:
		if _, err := finite(v); err != nil {
			return nil, err
		}
		if err := grow(len("0.00")); err != nil {
			return nil, err
		}
		return settleFloat(v)
	case string:
		if err := grow(len(v)); err != nil {
			return nil, err
		}
		if !utf8.ValidString(v) {
			return strings.ToValidUTF8(v, "\ufffd"), nil
		}
		return v, nil
	case time.Time:
		return v.Format(time.RFC3339Nano), grow(len(time.RFC3339))
	case time.Duration:
		return Duration(v).String(), nil
	case *time.Location:
		return v.String(), nil
	case []any:
		if err := e.spend(0, len(v)*itemBytes); err != nil {
			return nil, err
		}
		list := make([]any, len(v))
		for i, item := range v {
			var err error
			if list[i], err = e.copyPlain(item, depth+1, grow); err != nil {
				return nil, err
			}
		}
		return list, nil
	case map[string]any:
		keys, err := e.keys(v)
		if err != nil {
			return nil, err
		}
		object := make(map[string]any, len(v))
		for _, key := range keys {
			if err := errors.Join(e.spend(0, fieldBytes), grow(len(key))); err != nil {
				return nil, err
			}
			if object[key], err = e.copyPlain(v[key], depth+1, grow); err != nil {
				return nil, err
			}
		}
		return object, nil
	}
	return nil, errors.New("it gives a value that JSON cannot hold")
}

// json writes any value of an expression as compact JSON.
func (e *evaluation) json(v any) (string, error) {
	paid := 0
	v, err := e.copyPlain(v, 0, func(bytes int) error {
		paid += bytes
		return e.spend(2+bytes/bytesPerOperation, bytes)
	})
	if err != nil {
		return "", err
	}
	data, err := Encode(v)
	if err != nil {
		return "", err
	}
	return string(data), e.spendText(max(0, len(data)-paid))
}

// text is AsText for any value of an expression.
func (e *evaluation) text(v any) (string, error) {
	switch v := v.(type) {
	case string:
		return v, e.spendReading(len(v))
	case []any, map[string]any:
		return e.json(v)
	}
	v, err := e.copyPlain(v, 0, e.spendText)
	return AsText(v), err
}

// key gives the text under which a value is kept in an object.
func (e *evaluation) key(v any) (string, error) {
	if v == nil {
		return "null", nil
	}
	text, err := e.text(v)
	return strings.ToValidUTF8(text, "\ufffd"), err
}
