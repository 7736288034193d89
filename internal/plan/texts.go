package plan

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

func recodingPrice(args []any) (operations, memory int) {
	length := len(args[0].(string))
	return length / 8, length + length/2
}

// trimPrice allows for a search of the characters to cut, once for each character.
func trimPrice(args []any) (operations, memory int) {
	if len(args) < 2 {
		return 0, 0
	}
	return times(len(args[0].(string))/8+1, len(args[1].(string))/bytesPerOperation+1), 0
}

// occurrences counts the second argument in the first, up to the limit at index limitAt, if one is given.
func occurrences(args []any, limitAt int) int {
	n := strings.Count(args[0].(string), args[1].(string))
	if len(args) > limitAt && args[limitAt].(int) >= 0 {
		return min(n, args[limitAt].(int))
	}
	return n
}

func splitPrice(args []any) (operations, memory int) {
	parts := occurrences(args, 2) + 1
	return parts / 2, times(parts, 2*itemBytes)
}

func replacePrice(args []any) (operations, memory int) {
	n := occurrences(args, 3)
	size := len(args[0].(string)) + times(n, len(args[2].(string)))
	return n/4 + size/bytesPerOperation, size
}

func repeat(e *evaluation, args []any) (any, error) {
	text, n := args[0].(string), args[1].(int)
	if n < 0 {
		return nil, fmt.Errorf("the count is %d, but cannot be negative", n)
	}
	if err := e.spendText(times(len(text), n)); err != nil {
		return nil, err
	}
	return strings.Repeat(text, n), nil
}

// join writes each item as it would appear inside text.
func join(e *evaluation, args []any) (any, error) {
	items, glue := args[0].([]any), ""
	if len(args) > 1 {
		glue = args[1].(string)
	}
	var joined strings.Builder
	for i, item := range items {
		text, err := e.text(item)
		if err != nil {
			return nil, err
		}
		if err := e.spend(1+len(glue)/bytesPerOperation, len(text)+len(glue)); err != nil {
			return nil, err
		}
		if i > 0 {
			joined.WriteString(glue)
		}
		joined.WriteString(text)
	}
	return joined.String(), nil
}

// position counts in characters, as len and slices do.
func position(index func(text, sought string) int) func(*evaluation, []any) (any, error) {
	return func(_ *evaluation, args []any) (any, error) {
		text := args[0].(string)
		at := index(text, args[1].(string))
		if at < 0 {
			return -1, nil
		}
		return utf8.RuneCountInString(text[:at]), nil
	}
}

func fromJSON(e *evaluation, args []any) (any, error) {
	text := args[0].(string)
	if err := e.spend(8+len(text)/2, times(len(text), 12)); err != nil {
		return nil, err
	}
	return Decode([]byte(text))
}
