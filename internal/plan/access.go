package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// member reads a field or an item. A field that is not there is nil.
func member(e *evaluation, n ast.Node, args []any) (any, error) {
	index, isIndex := whole(args[1]).(int)
	var list []any
	switch v := args[0].(type) {
	case map[string]any:
		key, err := e.key(args[1])
		return v[key], err
	case []any:
		list = v
	case string:
		if !isIndex {
			return nil, noMember(n, args)
		}
		if err := e.spendItems(2 * len(v)); err != nil {
			return nil, err
		}
		list = listOf(strings.Split(v, ""))
	default:
		return nil, noMember(n, args)
	}
	if !isIndex {
		return nil, noMember(n, args)
	}
	item, ok := itemAt(list, index)
	if !ok {
		return nil, fmt.Errorf("%s has a length of %d, so it has no item %d", clip(operands(n)[0].String()), len(list), index)
	}
	return item, nil
}

func noMember(n ast.Node, args []any) error {
	var wanted, hint string
	switch key := whole(args[1]).(type) {
	case string:
		wanted = "field " + quote(key)
	case int:
		wanted = fmt.Sprint("item ", key)
	default:
		return wrong(n, 1, key, "an index must be an integer or a field's name")
	}
	if args[0] == nil {
		hint = "; use ?. to get nil, and ?? for a default"
	}
	return fmt.Errorf("%s, so it has no %s%s", tell(operands(n)[0], args[0]), wanted, hint)
}

// itemAt counts a negative index from the end.
func itemAt(list []any, index int) (any, bool) {
	if index < 0 {
		index += len(list)
	}
	if index < 0 || index >= len(list) {
		return nil, false
	}
	return list[index], true
}

// slice cuts a list, or text between characters. Bounds past the ends are moved to them.
func slice(e *evaluation, n ast.Node, args []any) (any, error) {
	switch v := args[0].(type) {
	case []any:
		from, to, err := sliceBounds(n, args, len(v))
		return v[from:to:to], err
	case string:
		if err := e.spend(len(v)/8, 5*len(v)); err != nil {
			return nil, err
		}
		characters := []rune(v)
		from, to, err := sliceBounds(n, args, len(characters))
		return string(characters[from:to]), err
	}
	return nil, wrong(n, 0, args[0], "only a list or text can be sliced")
}

func sliceBounds(n ast.Node, args []any, length int) (from, to int, err error) {
	bounds := [2]int{0, length}
	for i, written := range operands(n)[1:] {
		if _, omitted := written.(*ast.NilNode); omitted {
			continue
		}
		bound, ok := whole(args[i+1]).(int)
		if !ok {
			return 0, 0, wrong(n, i+1, args[i+1], "a slice's bound must be an integer")
		}
		if bound < 0 {
			bound += length
		}
		bounds[i] = min(max(bound, 0), length)
	}
	return min(bounds[0], bounds[1]), bounds[1], nil
}

func makeList(e *evaluation, _ ast.Node, args []any) (any, error) {
	return append([]any{}, args...), e.spendItems(len(args) + 1)
}

// makeObject takes keys and values in turn.
func makeObject(e *evaluation, _ ast.Node, args []any) (any, error) {
	if err := e.spend(len(args), (4+len(args)/2)*fieldBytes); err != nil {
		return nil, err
	}
	object := make(map[string]any, len(args)/2)
	for pair := range slices.Chunk(args, 2) {
		key, err := e.key(pair[0])
		if err != nil {
			return nil, err
		}
		object[key] = pair[1]
	}
	return object, nil
}
