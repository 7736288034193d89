package plan

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"
	_ "time/tzdata" // a worker may have no zone files

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm/runtime"
)

// methods are those of times and durations that can be called. Local is left
// out: it differs from one worker to the next.
var methods = []string{
	"Abs", "Add", "AddDate", "After", "Before", "Compare", "Day", "Equal", "Format", "Hour", "Hours", "In",
	"IsDST", "IsZero", "Location", "Microseconds", "Milliseconds", "Minute", "Minutes", "Month", "Nanosecond",
	"Nanoseconds", "Round", "Second", "Seconds", "String", "Sub", "Truncate", "UTC", "Unix", "UnixMicro",
	"UnixMilli", "UnixNano", "Weekday", "Year", "YearDay",
}

func callMethod(e *evaluation, n ast.Node, args []any) (any, error) {
	name, _ := callee(n)
	var method reflect.Value
	switch args[0].(type) {
	case time.Time, time.Duration, time.Month, time.Weekday, *time.Location:
		method = reflect.ValueOf(args[0]).MethodByName(name)
	}
	if !method.IsValid() {
		return nil, fmt.Errorf("%s, so it has no method %s", tell(operands(n)[0], adopt(args[0])), name)
	}
	if want := method.Type().NumIn(); want != len(args)-1 {
		return nil, fmt.Errorf("%s is given %d arguments, but takes %d", name, len(args)-1, want)
	}
	in := make([]reflect.Value, len(args)-1)
	bytes := 0
	for i, arg := range args[1:] {
		if reflect.TypeOf(whole(arg)) != method.Type().In(i) {
			return nil, wrong(n, i+1, arg, fmt.Sprintf("%s needs a value of type %s", name, method.Type().In(i)))
		}
		if layout, ok := arg.(string); ok {
			bytes += len(layout)
		}
		in[i] = reflect.ValueOf(whole(arg))
	}
	if err := e.spend(20+bytes/4, fieldBytes+4*bytes); err != nil {
		return nil, err
	}
	out := method.Call(in)[0].Interface()
	if integer, ok := out.(int64); ok {
		return int(integer), nil
	}
	return out, nil
}

func (e *evaluation) zone(name string) (*time.Location, error) {
	if zone, ok := e.zones[name]; ok {
		return zone, nil
	}
	if name == "Local" || name == "localtime" {
		return nil, errors.New(`the local time zone differs between workers; name one, like "Europe/Paris"`)
	}
	if err := e.spend(2000, 16<<10); err != nil {
		return nil, err
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf(`unknown time zone %s; name one like "Europe/Paris"`, quote(name))
	}
	if e.zones == nil {
		e.zones = map[string]*time.Location{}
	}
	e.zones[name] = zone
	return zone, nil
}

func now(e *evaluation, args []any) (any, error) {
	if len(args) > 0 {
		return e.now.In(args[0].(*time.Location)), nil
	}
	return e.now, nil
}

// date takes text, then a layout and a zone's name if wanted. It always gives
// expr a zone, since without one Go reads offsets and abbreviations by the local zone.
func date(e *evaluation, args []any) (any, error) {
	zone := time.UTC
	if first, ok := args[0].(*time.Location); ok && len(args) > 1 {
		zone, args = first, args[1:]
	}
	text, ok := args[0].(string)
	if !ok || len(args) > 3 {
		return nil, fmt.Errorf("it takes text, a layout and a time zone, and was given %s first", describe(args[0]))
	}
	if len(args) == 3 {
		var err error
		if zone, err = e.zone(args[2].(string)); err != nil {
			return nil, err
		}
		args = args[:2]
	}
	if err := e.spend(20+len(text), fieldBytes); err != nil {
		return nil, err
	}
	t, err := callBuiltin("date", append([]any{zone}, args...))
	if err != nil {
		return nil, fmt.Errorf("%s is not a date like 2006-01-02 or 2006-01-02T15:04:05Z, or in the layout given", quote(text))
	}
	return t, nil
}

// duration takes the language's durations, and Go's negative ones.
func duration(e *evaluation, args []any) (any, error) {
	text := args[0].(string)
	if err := e.spend(4+len(text)/4, 0); err != nil {
		return nil, err
	}
	if d, err := time.ParseDuration(text); err == nil {
		return d, nil
	}
	d, err := ParseDuration(text)
	if err != nil {
		return nil, errors.New(clip(err.Error()))
	}
	return time.Duration(d), nil
}

func timeArithmetic(operator string, a, b any) (any, error) {
	if operator == "*" && isNumber(a) {
		a, b = b, a
	}
	aTime, aDuration := is[time.Time](a), is[time.Duration](a)
	bTime, bDuration := is[time.Time](b), is[time.Duration](b)
	switch {
	case operator == "+" && (aTime && bDuration || aDuration && (bTime || bDuration)):
		return runtime.Add(a, b), nil
	case operator == "-" && (aTime && (bTime || bDuration) || aDuration && bDuration):
		return runtime.Subtract(a, b), nil
	case operator == "*" && aDuration && isNumber(b):
		return nanoseconds(float64(a.(time.Duration)) * toFloat(b))
	case operator == "/" && aDuration && isNumber(b):
		return nanoseconds(float64(a.(time.Duration)) / toFloat(b))
	case operator == "/" && aDuration && bDuration:
		return finite(float64(a.(time.Duration)) / float64(b.(time.Duration)))
	}
	return nil, errMismatch
}

func nanoseconds(n float64) (any, error) {
	if math.IsNaN(n) || math.Abs(n) >= math.MaxInt64 {
		return nil, errors.New("the duration is out of range")
	}
	return time.Duration(math.Round(n)), nil
}
