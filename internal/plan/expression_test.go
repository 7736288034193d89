package plan_test

import (
	"testing"
	"time"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/builtin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/plan"
)

var noon = time.Date(2030, 3, 4, 13, 0, 0, 0, time.FixedZone("east", 3600))

func decode(t testing.TB, text string) any {
	t.Helper()
	v, err := plan.Decode([]byte(text))
	require.NoError(t, err)
	return v
}

func encode(t testing.TB, v any) string {
	t.Helper()
	data, err := plan.Encode(v)
	require.NoError(t, err)
	return string(data)
}

func template(t testing.TB, v any) plan.Template {
	t.Helper()
	compiled, err := plan.NewTemplate(v)
	require.NoError(t, err)
	return compiled
}

func environment(t testing.TB) map[string]any {
	return decode(t, `{
		"input": {"n": 7, "name": "Zoë Lee", "list": [3, 1, 2], "none": null, "huge": 123456789012345678901234567890,
			"data": "${{ 1 + 1 }}", "object": {"b": 2, "c": 3, "a": 1},
			"rows": [{"k": "x", "v": 2}, {"k": "y", "v": 1}, {"k": "x", "v": 1}]},
		"steps": {"a": {"output": null}}
	}`).(map[string]any)
}

func evaluate(t testing.TB, source string) (any, error) {
	t.Helper()
	env := environment(t)
	v, err := template(t, "${{ "+source+" }}").Eval(env, noon)
	require.Equal(t, environment(t), env)
	return v, err
}

func TestExpressionsAgreeWithExpr(t *testing.T) {
	for _, source := range []string{
		`1 + 2 * 3 - -4`, `7 / 2`, `-7 % 3`, `2 ** 10`, `2 ^ -1`, `1.5 + 1`, `1 < 2 <= 2`, `3 >= 4`, `3 > 2`, `"a" + "b" < "b"`,
		`!true || not false and 1 != 2`, `nil ?? 3`, `input.n > 5 ? "big" : "small"`, `if false { 1 } else { 2 }`, `false ?: 2`,
		`let x = 2; let y = x * x; x + y`, `2 in input.list`, `"z" not in input.object`, `1 in nil`, `1..3`, `3..1`,
		`input.name contains "ë"`, `input.name startsWith "Z"`, `input.name endsWith "x"`, `input.name matches "^Z.{2} "`,
		`input.none contains "a"`, `input.list[-1]`, `input.list[1:]`, `input.list[:-1]`, `input.list[2:1]`, `input.missing`,
		`input.none?.a.b`, `input.none?.[0]`, `input?.list[0]`, `input.none?.a ?? "d"`, `{a: 1, "b c": [2], ("x" + "y"): 3}`,
		`input.none?.[input.none.best]`, `input?.list[input?.object.a]`, `map(input.rows, #?.k)`, `date("2030-01-02")?.Month().String()`,
		`all(input.list, # > 0)`, `any(input.list, # > 2)`, `none(input.list, # > 2)`, `one(input.list, # == 1)`,
		`filter(input.rows, .v == 1)`, `filter(input.list, false)`, `map(input.list, # * #index)`, `map([], #)`,
		`count(input.list, # > 1)`, `count([true, false])`, `sum(input.list)`, `sum(input.rows, .v)`, `sum([])`,
		`find(input.list, # < 3)`, `find(input.list, false)`, `findIndex(input.list, # < 3)`, `findLast(input.list, # < 3)`,
		`findLastIndex(input.list, # < 3)`, `reduce(input.list, #acc * 10 + #)`, `reduce([], #acc + #, 5)`,
		`sortBy(input.rows, .k, "desc")`, `input.rows | sortBy(.v) | map(.k) | join("-")`, `groupBy(input.rows, .k).x`,
		`map(input.list, {let x = #; sum(sortBy(input.list, -#), # * x)})`,
		`len(input.name)`, `type(1.5)`, `type(input)`, `abs(-2)`, `ceil(1.2)`, `floor(-1.2)`, `round(2.5)`, `log2(8)`,
		`int("12")`, `int(-2.9)`, `float("1.5")`, `string(12)`, `max(1, 2.5)`, `min(input.list)`, `mean(input.list)`, `median([1, 4])`,
		`trim(" a ")`, `trim("_a_", "_")`, `trimPrefix("ab", "a")`, `trimSuffix("ab", "b")`, `upper(input.name)`, `lower("AB")`,
		`split("a,b,c", ",", 2)`, `splitAfter("a,b", ",")`, `replace("aaa", "a", "bb", 2)`, `repeat("ab", 2)`,
		`indexOf("abab", "b")`, `lastIndexOf("abab", "b")`, `indexOf("a", "b")`, `hasPrefix("ab", "a")`, `hasSuffix("ab", "a")`,
		`fromBase64(toBase64("é"))`, `fromJSON(toJSON(input.rows))`, `first(input.list)`, `last(input.list)`, `first([])`,
		`get(input.list, 9)`, `get(input.object, "a")`, `take(input.list, 2)`, `reverse(input.list)`, `concat([1], [2, 3])`,
		`flatten([1, [2, [3]]])`, `uniq([1, 2, 1.0, "1"])`, `sort(input.list, "desc")`, `bitand(6, 3) + bitshl(1, 4) + bitnot(0)`,
		`date("2030-01-02") + duration("1h")`, `date("02/01/2030", "02/01/2006", "Asia/Tokyo")`,
		`date("2030-01-02").Weekday().String()`, `date("2030-01-02").AddDate(0, 1, 0).Format("Jan 2")`, `duration("90m").Hours()`,
	} {
		t.Run(source, func(t *testing.T) {
			want, err := expr.Eval(source, environment(t))
			require.NoError(t, err)
			got, err := evaluate(t, source)
			require.NoError(t, err)
			assert.Equal(t, decode(t, encode(t, want)), got)
		})
	}
}

func TestExpressionValues(t *testing.T) {
	for source, want := range map[string]string{
		`keys(input.object)`:                    `["a","b","c"]`,
		`values(input.object)`:                  `[1,2,3]`,
		`toPairs(input.object)[0]`:              `["a",1]`,
		`fromPairs([[1, 2], ["a", 3]])`:         `{"1":2,"a":3}`,
		`merge(input.object, {a: 0})`:           `{"a":0,"b":2,"c":3}`,
		`keys(groupBy(input.list, # % 2))`:      `["0","1"]`,
		`groupBy(input.list, # % 2)[1]`:         `[3,1]`,
		`string(input.object)`:                  `"{\"a\":1,\"b\":2,\"c\":3}"`,
		`join(input.list, "+")`:                 `"3+1+2"`,
		`input.data`:                            `"${{ 1 + 1 }}"`,
		`input.none?.a[input.none.best]`:        `null`,
		`input.none?.a[0].b`:                    `null`,
		`input.name[:3] + input.name[2]`:        `"Zoëë"`,
		`input.name[indexOf(input.name, "L"):]`: `"Lee"`,
		`[1, {a: 2}] == [1.0, {a: 2.0}]`:        `true`,
		`{a: nil} == {b: nil}`:                  `false`,

		`9007199254740993 + 2`:                  `9007199254740995`,
		`9223372036854775807 + 1`:               `9223372036854775808`,
		`sum([9223372036854775807, 1]) - 1`:     `9223372036854775807`,
		`9007199254740993 > 9007199254740992.0`: `true`,
		`input.huge + 1 > input.huge`:           `true`,
		`input.huge % 1000`:                     `890`,
		`type(input.huge)`:                      `"int"`,
		`3 ** 40`:                               `12157665459056928801`,
		`floor(7 / 2) % 2`:                      `1`,
		`fromJSON("[9007199254740993]")`:        `[9007199254740993]`,

		`now()`:              `"2030-03-04T12:00:00Z"`,
		`now().Month() == 3`: `true`,
		`now().In(timezone("Asia/Tokyo")).Hour()`:   `21`,
		`now() - date("2030-03-02T12:00:00Z")`:      `"2d"`,
		`[2 * duration("1d") / 4, -duration("1s")]`: `["12h","-1s"]`,

		`majority(["b", nil, "a", "a", "b", nil, nil])`: `{"count":2,"share":0.5,"value":"b"}`,
		`majority([{a: 1}, 2, {a: 1.0}, 3]).value`:      `{"a":1}`,
		`majority([nil])`: `{"count":0,"share":0,"value":null}`,
	} {
		t.Run(source, func(t *testing.T) {
			got, err := evaluate(t, source)
			require.NoError(t, err)
			assert.Equal(t, decode(t, want), got)
		})
	}
}

func TestErrorsSayWhatWasWrong(t *testing.T) {
	for source, want := range map[string]string{
		`steps.a.output.id`:             `steps.a.output is nil, so it has no field "id"; use ?.`,
		`input.list.id`:                 `input.list is a list, so it has no field "id"`,
		`input.list[3]`:                 `input.list has a length of 3, so it has no item 3`,
		`input.list[input.none]`:        `input.none is nil, but an index must be`,
		`input.none + 1`:                `input.none is nil and one value is the number 1, which + cannot take; use ??`,
		`input.name > input.n`:          `input.name is the text "Zoë Lee" and input.n is the number 7`,
		`input.name && true`:            `input.name is the text "Zoë Lee", but a condition must be true or false`,
		`filter(input.rows, .v)`:        `.v is the number 2, but a condition`,
		`map(input.none, #)`:            `input.none is nil, but map needs a list`,
		`upper(input.none)`:             `input.none is nil, but upper needs text`,
		`sum(input.rows, .k)`:           `is the text "x", but sum needs numbers`,
		`sort([1, "a"])`:                `cannot be put in order`,
		`int(input.name)`:               `int(input.name) failed: the text "Zoë Lee" is not an integer`,
		`reduce([], #acc + #)`:          `is empty`,
		`1 / 0`:                         `divides by zero`,
		`1 % 0`:                         `divides by zero`,
		`1e308 * 10`:                    `not a JSON number`,
		`9 ** 9 ** 9`:                   `more than 1000 digits`,
		`inptu.n`:                       `unknown name "inptu"; did you mean "input"?`,
		`timezone("Local")`:             `differs between workers`,
		`date("2030", "2006", "Local")`: `differs between workers`,
		`now()["Local"]`:                `is a time, so it has no field "Local"`,
		`input.name.Year()`:             `so it has no method Year`,
		`reduce(1..600, [#acc], 0)`:     `nested more than 500 levels`,
	} {
		t.Run(source, func(t *testing.T) {
			_, err := evaluate(t, source)
			var failure *plan.Error
			require.ErrorAs(t, err, &failure)
			assert.Equal(t, plan.Expression, failure.Type)
			assert.Contains(t, failure.Message, "${{ "+source+" }}: ")
			assert.Contains(t, failure.Message, want)
			assert.NotErrorIs(t, err, plan.ErrOverBudget)
		})
	}
}

func TestLocalZoneIsNeverUsed(t *testing.T) {
	paris, err := time.LoadLocation("Europe/Paris")
	require.NoError(t, err)
	local := time.Local
	time.Local = paris
	t.Cleanup(func() { time.Local = local })

	got, err := evaluate(t, `date("2030-01-01T00:00:00+01:00").AddDate(0, 6, 0)`)
	require.NoError(t, err)
	assert.Equal(t, "2030-07-01T00:00:00+01:00", got)
}

func TestEveryFunctionOfExprIsOffered(t *testing.T) {
	assert.ElementsMatch(t, append([]string{"majority"}, builtin.Names...), plan.Functions())
}
