package plan

import (
	"errors"
	"fmt"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// errMismatch tells that an operator does not take such values.
var errMismatch = errors.New("the values do not fit the operator")

// operate applies a binary operator that reads both its sides.
func operate(e *evaluation, n ast.Node, args []any) (any, error) {
	binary := n.(*ast.BinaryNode)
	a, b := args[0], args[1]
	v, err := e.binary(binary.Operator, a, b)
	if !errors.Is(err, errMismatch) {
		return v, err
	}
	hint := ""
	_, leftText := a.(string)
	_, rightText := b.(string)
	if a == nil || b == nil {
		hint = "; use ?? for a default"
	} else if leftText != rightText {
		hint = "; convert one with string(), int() or float()"
	}
	return nil, fmt.Errorf("%s and %s, which %s cannot take%s", tell(binary.Left, a), tell(binary.Right, b), binary.Operator, hint)
}

func (e *evaluation) binary(operator string, a, b any) (any, error) {
	switch operator {
	case "==", "!=":
		same, err := e.equal(a, b, 0)
		return same == (operator == "=="), err
	case "<", "<=", ">", ">=":
		order, err := e.compare(a, b)
		return order < 0 && operator[0] == '<' || order > 0 && operator[0] == '>' || order == 0 && len(operator) == 2, err
	case "in":
		return e.in(a, b)
	case "..":
		return e.integersBetween(a, b)
	case "contains", "startsWith", "endsWith", "matches":
		return e.search(operator, a, b)
	}
	if isNumber(a) && isNumber(b) {
		return e.arithmetic(operator, a, b)
	}
	left, leftText := a.(string)
	right, rightText := b.(string)
	if operator == "+" && leftText && rightText {
		if err := e.spendText(len(left) + len(right)); err != nil {
			return nil, err
		}
		return left + right, nil
	}
	return timeArithmetic(operator, a, b)
}

func (e *evaluation) in(needle, haystack any) (bool, error) {
	switch haystack := haystack.(type) {
	case nil:
		return false, nil
	case map[string]any:
		key, err := e.key(needle)
		_, found := haystack[key]
		return found, err
	case []any:
		for _, item := range haystack {
			if same, err := e.equal(needle, item, 0); same || err != nil {
				return same, err
			}
		}
		return false, nil
	}
	return false, errMismatch
}

func (e *evaluation) integersBetween(a, b any) (any, error) {
	from, fromOK := whole(a).(int)
	to, toOK := whole(b).(int)
	if !fromOK || !toOK {
		return nil, errMismatch
	}
	if to < from {
		return []any{}, nil
	}
	length := int(min(uint(to-from), 1<<30)) + 1
	if err := e.spendItems(length); err != nil {
		return nil, err
	}
	list := make([]any, length)
	for i := range list {
		list[i] = from + i
	}
	return list, nil
}

// search looks in text. As in expr, nothing is found in nil, and nil is found nowhere.
func (e *evaluation) search(operator string, a, b any) (bool, error) {
	if a == nil || b == nil {
		return false, nil
	}
	text, textOK := a.(string)
	sought, soughtOK := b.(string)
	if !textOK || !soughtOK {
		return false, errMismatch
	}
	switch operator {
	case "matches":
		return e.matches(text, sought)
	case "startsWith":
		return strings.HasPrefix(text, sought), e.spendReading(len(sought))
	case "endsWith":
		return strings.HasSuffix(text, sought), e.spendReading(len(sought))
	}
	return strings.Contains(text, sought), e.spendReading(len(text))
}
