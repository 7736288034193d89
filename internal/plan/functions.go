package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
)

// function is one of the functions that take values rather than a predicate.
// Only those listed exist, so that none is run without a price.
type function struct {
	// takes has a letter for each argument: see argumentKinds.
	takes string
	least int
	// variadic repeats the last argument.
	variadic bool
	// run is nil where expr's own function is right as it is. Text arguments are paid for already.
	run func(e *evaluation, args []any) (any, error)
}

var argumentKinds = map[byte]struct {
	name string
	fits func(any) bool
}{
	'*': {"any value", func(any) bool { return true }},
	't': {"text", is[string]},
	'i': {"an integer", is[int]},
	'n': {"a number", isNumber},
	'l': {"a list", is[[]any]},
	'o': {"an object", is[map[string]any]},
	'z': {"a time zone", is[*time.Location]},
	'L': {"a list", func(v any) bool { return v == nil || is[[]any](v) }},
	's': {"text, a list or an object", func(v any) bool { return is[string](v) || is[[]any](v) || is[map[string]any](v) }},
}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

var functions = map[string]function{
	"len":  {takes: "s", least: 1},
	"type": {takes: "*", least: 1, run: typeName},

	"abs":    {takes: "n", least: 1, run: absolute},
	"ceil":   {takes: "n", least: 1, run: rounding(math.Ceil)},
	"floor":  {takes: "n", least: 1, run: rounding(math.Floor)},
	"round":  {takes: "n", least: 1, run: rounding(math.Round)},
	"log2":   {takes: "n", least: 1, run: func(_ *evaluation, args []any) (any, error) { return finite(math.Log2(toFloat(args[0]))) }},
	"int":    {takes: "*", least: 1, run: toInteger},
	"float":  {takes: "*", least: 1, run: toNumber},
	"max":    {takes: "*", least: 1, variadic: true, run: extreme(1)},
	"min":    {takes: "*", least: 1, variadic: true, run: extreme(-1)},
	"mean":   {takes: "*", least: 1, variadic: true, run: average("mean")},
	"median": {takes: "*", least: 1, variadic: true, run: average("median")},

	"bitand": {takes: "ii", least: 2}, "bitor": {takes: "ii", least: 2}, "bitxor": {takes: "ii", least: 2},
	"bitnand": {takes: "ii", least: 2}, "bitnot": {takes: "i", least: 1},
	"bitshl": {takes: "ii", least: 2}, "bitshr": {takes: "ii", least: 2}, "bitushr": {takes: "ii", least: 2},

	"string":      {takes: "*", least: 1, run: func(e *evaluation, args []any) (any, error) { return e.text(args[0]) }},
	"trim":        {takes: "tt", least: 1, run: priced("trim", trimPrice)},
	"trimPrefix":  {takes: "tt", least: 1},
	"trimSuffix":  {takes: "tt", least: 1},
	"upper":       {takes: "t", least: 1, run: priced("upper", recodingPrice)},
	"lower":       {takes: "t", least: 1, run: priced("lower", recodingPrice)},
	"toBase64":    {takes: "t", least: 1, run: priced("toBase64", recodingPrice)},
	"fromBase64":  {takes: "t", least: 1, run: priced("fromBase64", recodingPrice)},
	"split":       {takes: "tti", least: 2, run: priced("split", splitPrice)},
	"splitAfter":  {takes: "tti", least: 2, run: priced("splitAfter", splitPrice)},
	"replace":     {takes: "ttti", least: 3, run: priced("replace", replacePrice)},
	"repeat":      {takes: "ti", least: 2, run: repeat},
	"join":        {takes: "lt", least: 1, run: join},
	"indexOf":     {takes: "tt", least: 2, run: position(strings.Index)},
	"lastIndexOf": {takes: "tt", least: 2, run: position(strings.LastIndex)},
	"hasPrefix":   {takes: "tt", least: 2},
	"hasSuffix":   {takes: "tt", least: 2},
	"toJSON":      {takes: "*", least: 1, run: func(e *evaluation, args []any) (any, error) { return e.json(args[0]) }},
	"fromJSON":    {takes: "t", least: 1, run: fromJSON},

	"now":      {takes: "z", run: now},
	"date":     {takes: "*ttt", least: 1, run: date},
	"duration": {takes: "t", least: 1, run: duration},
	"timezone": {takes: "t", least: 1, run: func(e *evaluation, args []any) (any, error) { return e.zone(args[0].(string)) }},

	"first":    {takes: "L", least: 1, run: func(e *evaluation, args []any) (any, error) { return get(e, []any{args[0], 0}) }},
	"last":     {takes: "L", least: 1, run: func(e *evaluation, args []any) (any, error) { return get(e, []any{args[0], -1}) }},
	"get":      {takes: "**", least: 2, run: get},
	"take":     {takes: "li", least: 2},
	"reverse":  {takes: "l", least: 1, run: priced("reverse", listsPrice)},
	"concat":   {takes: "l", least: 1, variadic: true, run: priced("concat", listsPrice)},
	"flatten":  {takes: "l", least: 1, run: func(e *evaluation, args []any) (any, error) { return e.flatten([]any{}, args, 0) }},
	"uniq":     {takes: "l", least: 1, run: uniq},
	"sort":     {takes: "lt", least: 1, run: sortList},
	"majority": {takes: "l", least: 1, run: majority},

	"keys":      {takes: "o", least: 1, run: entries(func(key string, _ any) any { return key })},
	"values":    {takes: "o", least: 1, run: entries(func(_ string, v any) any { return v })},
	"toPairs":   {takes: "o", least: 1, run: entries(func(key string, v any) any { return []any{key, v} })},
	"fromPairs": {takes: "l", least: 1, run: fromPairs},
	"merge":     {takes: "oo", least: 2, variadic: true, run: merge},
}

// Functions lists, in order, the names of the functions that an expression can call.
func Functions() []string {
	return slices.Sorted(slices.Values(append(sortedKeys(functions), sortedKeys(loops)...)))
}

func (f function) arity() string {
	switch {
	case f.variadic:
		return fmt.Sprintf("%d or more arguments", f.least)
	case f.least < len(f.takes):
		return fmt.Sprintf("%d to %d arguments", f.least, len(f.takes))
	case f.least == 1:
		return "1 argument"
	}
	return fmt.Sprintf("%d arguments", f.least)
}

func callFunction(e *evaluation, n ast.Node, args []any) (any, error) {
	name, _ := callee(n)
	f := functions[name]
	for i := range args {
		letter := f.takes[min(i, len(f.takes)-1)]
		if letter == 'i' {
			args[i] = whole(args[i])
		}
		if kind := argumentKinds[letter]; !kind.fits(args[i]) {
			return nil, wrong(n, i, args[i], name+" needs "+kind.name)
		}
		text, _ := args[i].(string)
		if err := e.spend(1+len(text)/bytesPerOperation, 0); err != nil {
			return nil, err
		}
	}
	var v any
	var err error
	if f.run != nil {
		v, err = f.run(e, args)
	} else {
		v, err = callBuiltin(name, args)
	}
	if spent := (*overBudget)(nil); err != nil && !errors.As(err, &spent) {
		return nil, fmt.Errorf("%s failed: %w", clip(n.String()), err)
	}
	return v, err
}

// callBuiltin runs expr's own function.
func callBuiltin(name string, args []any) (any, error) {
	f := builtin.Builtins[builtin.Index[name]]
	switch {
	case f.Fast != nil:
		return f.Fast(args[0]), nil
	case f.Safe != nil:
		v, _, err := f.Safe(math.MaxInt, args...)
		return adopt(v), err
	}
	return f.Func(args...)
}

// priced runs expr's own function once its price is paid.
func priced(name string, price func(args []any) (operations, memory int)) func(*evaluation, []any) (any, error) {
	return func(e *evaluation, args []any) (any, error) {
		if err := e.spend(price(args)); err != nil {
			return nil, err
		}
		return callBuiltin(name, args)
	}
}

func typeName(_ *evaluation, args []any) (any, error) {
	if is[json.Number](args[0]) {
		return "int", nil
	}
	if is[*time.Location](args[0]) {
		return "time.Location", nil
	}
	return builtin.Type(args[0]), nil
}
