package planner_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/planner"
	"github.com/reachflow/reachflow/internal/protocol"
	"github.com/reachflow/reachflow/internal/values"
)

func check(t *testing.T, tasks string) protocol.Tasks {
	input, err := plan.ShortForm(map[string]any{"sku": "string", "count": "integer?"}, false)
	require.NoError(t, err)
	p := planner.Planner{Values: values.New(nil), Contract: func(_ context.Context, _, skill string) (plan.Contract, error) {
		switch skill {
		case "shop.order":
			return plan.Contract{Skill: skill, Version: "v1", Input: input}, nil
		case "shop.gone":
			return plan.Contract{}, errors.New("no agent serves it")
		}
		return plan.Contract{}, nil
	}}
	checked, err := p.Check(t.Context(), protocol.TaskList{
		Tasks: protocol.Value{Data: json.RawMessage(tasks)},
		Rules: plan.Planned{Allow: []string{"echo", "shop.*"}, MaxTasks: 3, Timeout: plan.Duration(time.Second)},
	})
	require.NoError(t, err)
	return checked
}

func TestAWrongPlanIsRefusedWhole(t *testing.T) {
	for tasks, says := range map[string]string{
		`null`:          "must be a list of tasks, but is nil",
		`"[]"`:          "output_schema",
		`[1, 2, 3, 4]`:  "has 4 tasks, and max_tasks is 3",
		`[{"id": "a"}]`: "[0].skill",
		`[{"id": "a", "skill": "echo", "need": []}]`:                                               `did you mean "needs"`,
		`[{"id": "a.b", "skill": "echo"}]`:                                                         "not a task's id",
		`[{"id": "a", "skill": "echo"}, {"id": "a", "skill": "echo"}]`:                             `two tasks have the id "a"`,
		`[{"id": "a", "skill": "pay"}, {"id": "b", "skill": "shop.gone"}]`:                         `allow lists: echo, shop.*; task "b": no agent serves it`,
		`[{"id": "first", "skill": "echo", "needs": ["frist"]}]`:                                   `did you mean "first"`,
		`[{"id":"a","skill":"echo","needs":["b"]},{"id":"b","skill":"echo","text":{"$from":"a"}}]`: "a → b → a",
		`[{"id": "a", "skill": "echo", "with": {"$from": "a", "path": "x..y"}}]`:                   "is not like",
		`[{"id": "a", "skill": "echo", "with": {"$from": "a", "field": "x"}}]`:                     "is not like",
		`[{"id": "a", "skill": "echo", "output_schema": {"total": "number"}}]`:                     "not a JSON Schema keyword",
		`[{"id": "a", "skill": "shop.order", "with": {"sku": 1}}]`:                                 "contract of shop.order@v1: sku",
		`[{"id": "a", "skill": "shop.order", "with": {"count": {"$from": "b"}}}]`:                  "contract of shop.order@v1: sku",
		`["` + strings.Repeat("x", protocol.MaxTasksBytes) + `"]`:                                  "the limit is 1 MiB",
	} {
		checked := check(t, tasks)
		require.NotNil(t, checked.Error, says)
		assert.Equal(t, plan.InvalidPlan, checked.Error.Type)
		assert.Contains(t, checked.Error.Message, says)
		assert.Empty(t, checked.Steps)
	}
}

func TestTasksBecomeStepsByPriority(t *testing.T) {
	checked := check(t, `[
		{"id": 1, "skill": "echo@v2", "needs": null, "output_schema": {"type": "object"}},
		{"id": "last", "skill": "echo", "priority": -1, "needs": [1, "buy"]},
		{"id": "buy", "skill": "shop.order", "priority": 2.5, "with": {"sku": {"$from": 1}}}]`)
	require.Nil(t, checked.Error)
	var order [][]string
	for _, step := range checked.Steps {
		order = append(order, append([]string{step.Name}, step.Needs...))
		assert.Equal(t, plan.Duration(time.Second), step.Timeout)
		assert.Equal(t, plan.DefaultCallAttempts, step.Retry.Attempts)
	}
	assert.Equal(t, [][]string{{"buy", "1"}, {"1"}, {"last", "1", "buy"}}, order)
	assert.NotEmpty(t, checked.Steps[1].OutputSchema.Validate("text"))
	assert.Equal(t, protocol.Tasks{}, check(t, `[]`))
}

func TestOnlyAFromIsEvaluated(t *testing.T) {
	checked := check(t, `[{"id": "b", "skill": "echo", "text": "${{ run.id }} $${{ and ${{", "with": [
		{"$from": "é-1", "path": "items[0].a \"}}"}, {"$from": "é-1", "path": "items.0"}, {"$from": "é-1", "path": "none.deeper"}]},
		{"id": "é-1", "skill": "echo"}]`)
	require.Nil(t, checked.Error)
	call := checked.Steps[0].Call
	text, static := call.Text.Static()
	assert.True(t, static)
	assert.Equal(t, "${{ run.id }} $${{ and ${{", text)

	item := map[string]any{`a "}}`: 7}
	with, err := call.With.Eval(map[string]any{"steps": map[string]any{"é-1": map[string]any{"output": map[string]any{"items": []any{item}}}}}, time.Time{})
	require.NoError(t, err)
	assert.Equal(t, []any{7, item, nil}, with)
	assert.Equal(t, [][]string{{"steps", "é-1", "output"}}, call.With.Reads())
}

func TestAFieldOfDigitsKeepsItsSpelling(t *testing.T) {
	checked := check(t, `[{"id": "b", "skill": "echo", "with": [
		{"$from": "a", "path": "02134"}, {"$from": "a", "path": "2134"}, {"$from": "a", "path": "items[01]"}]},
		{"id": "a", "skill": "echo"}]`)
	require.Nil(t, checked.Error)
	output := map[string]any{"02134": "padded", "2134": "plain", "items": []any{"first", "second"}}
	with, err := checked.Steps[0].Call.With.Eval(map[string]any{"steps": map[string]any{"a": map[string]any{"output": output}}}, time.Time{})
	require.NoError(t, err)
	assert.Equal(t, []any{"padded", "plain", "second"}, with)
}
