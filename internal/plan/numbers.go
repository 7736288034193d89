package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/expr-lang/expr/ast"
)

var errDivisionByZero = errors.New("it divides by zero")

func isNumber(v any) bool {
	switch v.(type) {
	case int, float64, json.Number:
		return true
	}
	return false
}

func toFloat(number any) float64 {
	switch n := number.(type) {
	case int:
		return float64(n)
	case json.Number:
		f, _ := n.Float64() // past the range it is an infinity, which finite refuses
		return f
	}
	return number.(float64)
}

// toBig gives an integer of any size, or nil for any other value.
func toBig(v any) *big.Int {
	switch n := v.(type) {
	case int:
		return big.NewInt(int64(n))
	case json.Number:
		if integer, ok := new(big.Int).SetString(string(n), 10); ok {
			return integer
		}
	}
	return nil
}

func finite(f float64) (any, error) {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return nil, fmt.Errorf("it gives %v, which is not a JSON number", f)
	}
	return f, nil
}

// spendDigits pays for reading the integers that are kept as text.
func (b *budget) spendDigits(numbers ...any) error {
	digits := 0
	for _, n := range numbers {
		if text, ok := n.(json.Number); ok {
			digits += len(text)
		}
	}
	return b.spend(digits/2, digits)
}

// arithmetic works on two numbers. Integers give an exact integer, which never
// wraps around, unless a division leaves a remainder.
func (e *evaluation) arithmetic(operator string, a, b any) (any, error) {
	if operator == "%" {
		a, b = whole(a), whole(b)
	}
	if x, ok := a.(int); ok && x == int(int32(x)) {
		if y, ok := b.(int); ok && y == int(int32(y)) {
			switch {
			case operator == "+":
				return x + y, nil
			case operator == "-":
				return x - y, nil
			case operator == "*":
				return x * y, nil
			case operator == "%" && y != 0:
				return x % y, nil
			}
		}
	}
	if err := e.spendDigits(a, b); err != nil {
		return nil, err
	}
	if (operator == "/" || operator == "%") && toFloat(b) == 0 {
		return nil, errDivisionByZero
	}
	if x, y := toBig(a), toBig(b); x != nil && y != nil {
		if exact, err := exactArithmetic(operator, x, y); err != nil {
			return nil, err
		} else if exact != nil {
			text := exact.String()
			if err := e.spend(2+len(text)/2, len(text)); err != nil {
				return nil, err
			}
			return parseNumber(text)
		}
	}
	x, y := toFloat(a), toFloat(b)
	switch operator {
	case "+":
		return finite(x + y)
	case "-":
		return finite(x - y)
	case "*":
		return finite(x * y)
	case "/":
		return finite(x / y)
	case "**", "^":
		return finite(math.Pow(x, y))
	}
	return nil, errMismatch
}

// exactArithmetic gives nil where the result is not an integer. It overwrites x.
func exactArithmetic(operator string, x, y *big.Int) (*big.Int, error) {
	switch operator {
	case "+":
		return x.Add(x, y), nil
	case "-":
		return x.Sub(x, y), nil
	case "*":
		return x.Mul(x, y), nil
	case "%":
		return x.Rem(x, y), nil
	case "/":
		if _, remainder := x.QuoRem(x, y, new(big.Int)); remainder.Sign() == 0 {
			return x, nil
		}
	case "**", "^":
		if y.Sign() < 0 {
			return nil, nil
		}
		if x.BitLen() > 1 && (y.BitLen() > 16 || (x.BitLen()-1)*int(y.Int64()) > 4*maxDigits) {
			return nil, errTooManyDigits
		}
		return x.Exp(x, y, nil), nil
	}
	return nil, nil
}

// sign applies a unary + or -.
func sign(e *evaluation, n ast.Node, args []any) (any, error) {
	operator, factor := n.(*ast.UnaryNode).Operator, 1
	if operator == "-" {
		factor = -1
	}
	v, err := e.binary("*", args[0], factor)
	if errors.Is(err, errMismatch) {
		return nil, wrong(n, 0, args[0], operator+" needs a number")
	}
	return v, err
}

func absolute(e *evaluation, args []any) (any, error) {
	if toFloat(args[0]) < 0 {
		return e.arithmetic("*", args[0], -1)
	}
	return args[0], nil
}

// rounding makes a function that gives an integer.
func rounding(round func(float64) float64) func(*evaluation, []any) (any, error) {
	return func(e *evaluation, args []any) (any, error) {
		f, ok := args[0].(float64)
		if !ok {
			return args[0], nil
		}
		if small, ok := whole(round(f)).(int); ok {
			return small, nil
		}
		text := fmt.Sprintf("%.0f", f)
		if err := e.spend(len(text), len(text)); err != nil {
			return nil, err
		}
		return parseNumber(text)
	}
}

func toInteger(e *evaluation, args []any) (any, error) {
	switch v := args[0].(type) {
	case time.Duration:
		return int(v), nil
	case string:
		if text := strings.TrimSpace(v); len(text) <= maxDigits {
			if integer := toBig(json.Number(text)); integer != nil {
				if err := e.spendDigits(json.Number(text)); err != nil {
					return nil, err
				}
				return parseNumber(integer.String())
			}
		}
	case int, float64, json.Number:
		return rounding(math.Trunc)(e, args)
	}
	return nil, fmt.Errorf("%s is not an integer", describe(args[0]))
}

func toNumber(_ *evaluation, args []any) (any, error) {
	if isNumber(args[0]) {
		return finite(toFloat(args[0]))
	}
	if text, ok := args[0].(string); ok {
		if f, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
			return finite(f)
		}
	}
	return nil, fmt.Errorf("%s is not a number", describe(args[0]))
}
