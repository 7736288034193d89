package planner

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/reachflow/reachflow/internal/plan"
)

var taskID = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_-]{0,63}$`)

// shape takes numbers as ids, and null for a key that is left out, as models write them.
var shape = sync.OnceValues(func() (plan.Schema, error) {
	return plan.NewSchema(json.RawMessage(`{"type": "array", "items": {
		"type": "object", "required": ["id", "skill"], "additionalProperties": false,
		"properties": {
			"id": {"type": ["string", "integer"]},
			"skill": {"type": "string", "minLength": 1, "maxLength": 400},
			"with": {},
			"text": {"type": ["string", "object", "null"], "required": ["$from"]},
			"needs": {"type": ["array", "null"], "items": {"type": ["string", "integer"]}},
			"priority": {"type": ["number", "null"]},
			"output_schema": {"type": ["object", "null"]}
		}}}`))
})

// task is one entry of a list, as the planner wrote it.
type task struct {
	id, skill                string
	with, text, outputSchema any
	needs                    []any
	priority                 float64
}

func readTasks(written any, most int) ([]task, error) {
	list, ok := written.([]any)
	if _, isText := written.(string); isText {
		return nil, errors.New("the plan is text, not a list of tasks; give the planner's step an output_schema, so that its answer is read as JSON")
	} else if !ok {
		return nil, fmt.Errorf("the plan must be a list of tasks, but is %s", cmp.Or(plan.Shorten(plan.AsText(written), 100), "nil"))
	}
	if len(list) > most {
		return nil, fmt.Errorf("the plan has %d tasks, and max_tasks is %d", len(list), most)
	}
	schema, err := shape()
	if err != nil {
		return nil, err
	}
	if misfit := plan.Misfit(plan.InvalidPlan, "the plan is not a list of tasks", schema.Validate(list)); misfit != nil {
		return nil, misfit
	}
	tasks := make([]task, len(list))
	for i, entry := range list {
		fields, _ := entry.(map[string]any)
		t := task{id: plan.AsText(fields["id"]), skill: plan.AsText(fields["skill"]), with: fields["with"], text: fields["text"], outputSchema: fields["output_schema"]}
		if !taskID.MatchString(t.id) {
			return nil, fmt.Errorf("%.100q is not a task's id; use up to 64 letters, digits, _ and -", t.id)
		}
		t.needs, _ = fields["needs"].([]any)
		t.priority, _ = strconv.ParseFloat(plan.AsText(fields["priority"]), 64) // none is 0
		tasks[i] = t
	}
	return tasks, nil
}

func (t task) step(rules plan.Planned) (*plan.Step, error) {
	if !plan.Allows(rules.Allow, t.skill) {
		return nil, fmt.Errorf("the skill %q is not one that allow lists: %s", t.skill, strings.Join(rules.Allow, ", "))
	}
	step := &plan.Step{Name: t.id, HasID: true, Kind: plan.KindCall, Call: &plan.Call{}, Timeout: rules.Timeout, Retry: rules.Retry}
	step.Retry.Attempts = cmp.Or(step.Retry.Attempts, plan.DefaultCallAttempts)
	var q quoter
	step.Call.Skill, step.Call.With, step.Call.Text = q.template(t.skill), q.template(t.with), q.template(t.text)
	if q.err != nil {
		return nil, q.err
	}
	for _, need := range t.needs {
		q.reads = append(q.reads, plan.AsText(need))
	}
	step.Needs = slices.Compact(slices.Sorted(slices.Values(q.reads)))
	if t.outputSchema == nil {
		return step, nil
	}
	var err error
	if step.OutputSchema, err = readSchema(t.outputSchema); err != nil {
		return nil, fmt.Errorf("output_schema: %w", err)
	}
	return step, nil
}

// fits holds the task's input to a contract, but for the fields that wait for another task's output.
func (t task) fits(c plan.Contract) error {
	if c.Lenient || isReference(t.with) {
		return nil
	}
	input := t.with
	if input == nil {
		input = map[string]any{}
	}
	input = c.Input.WithDefaults(input)
	if len(c.Input.Validate(c.Input.Declared(input))) == 0 {
		return nil
	}
	fields, _ := t.with.(map[string]any)
	violations := slices.DeleteFunc(c.Input.Validate(input), func(v plan.Violation) bool {
		field := v.Path[:strings.IndexAny(v.Path+".", ".[")]
		if field == "" {
			return holdsReference(t.with)
		}
		// A field that the contract does not declare is dropped before the call.
		declared, _ := c.Input.Declared(map[string]any{field: nil}).(map[string]any)
		_, given := fields[field]
		return holdsReference(fields[field]) || given && len(declared) == 0 && holdsReference(t.with)
	})
	if misfit := plan.Misfit(plan.InvalidPlan, fmt.Sprintf("with does not fit the contract of %s@%s", c.Skill, c.Version), violations); misfit != nil {
		return misfit
	}
	return nil
}

// readSchema refuses unknown keywords, with which a schema would check nothing.
func readSchema(written any) (plan.Schema, error) {
	schema, _, err := plan.FieldType(written)
	if err != nil {
		return plan.Schema{}, err
	}
	data, err := plan.Encode(schema)
	if err != nil {
		return plan.Schema{}, err
	}
	return plan.NewSchema(data)
}
