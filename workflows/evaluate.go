package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

var errStored = errors.New("the value is in the store")

// evaluate fills a template. An absent template gives an absent value.
func (s scope) evaluate(ctx workflow.Context, t plan.Template) (protocol.Value, *plan.Error) {
	return s.fill(ctx, t, false)
}

// evaluateText is evaluate, with the result written as a string.
func (s scope) evaluateText(ctx workflow.Context, t plan.Template) (protocol.Value, *plan.Error) {
	return s.fill(ctx, t, true)
}

func (s scope) fill(ctx workflow.Context, t plan.Template, asText bool) (protocol.Value, *plan.Error) {
	if t.IsZero() {
		return protocol.Value{}, nil
	}
	return s.compute(ctx, protocol.Evaluation{Template: t, Data: s.read(t.Reads()), AsText: asText})
}

// compute does small work at once, and anything large or slow in an activity.
func (s scope) compute(ctx workflow.Context, e protocol.Evaluation) (protocol.Value, *plan.Error) {
	e.Namespace, e.Now = s.Run.Namespace, workflow.Now(ctx).UTC()
	if size := e.Data.Size(); size <= 2*protocol.InlineLimit && !e.Store {
		var operations int
		data, err := e.Compute(decodeInline, func(t plan.Template, names map[string]any, now time.Time) (v any, err error) {
			v, operations, err = t.EvalCounted(names, now)
			return v, err
		})
		// These prices keep a workflow task to about a second of work.
		s.pace.spend(ctx, size/8+operations/3)
		if err == nil && len(data) <= protocol.InlineLimit {
			return protocol.Value{Data: data}, nil
		}
		if err != nil && !errors.Is(err, errStored) && !errors.Is(err, plan.ErrOverBudget) {
			return protocol.Value{}, plan.AsError(err, plan.Expression)
		}
	}
	var evaluated protocol.Evaluated
	s.pace.spend(ctx, protocol.InlineLimit)
	if err := local(ctx, protocol.EvaluateActivity, s.path, e, &evaluated); err != nil {
		return protocol.Value{}, interrupted(err)
	}
	s.pace.refund(protocol.InlineLimit - len(evaluated.Value.Data))
	return evaluated.Value, evaluated.Error
}

// store makes a handle of a value, however small.
func (s scope) store(ctx workflow.Context, tree protocol.Tree) (protocol.Value, *plan.Error) {
	return s.compute(ctx, protocol.Evaluation{Data: tree, Store: true})
}

func decodeInline(v protocol.Value) (any, error) {
	if v.Handle != nil {
		return nil, errStored
	}
	return plan.Decode(v.Data)
}

// holds evaluates the condition under the given key.
func (s scope) holds(ctx workflow.Context, key string, condition plan.Template) (bool, *plan.Error) {
	v, failure := s.evaluate(ctx, condition)
	if failure != nil {
		return false, failure
	}
	switch string(v.Data) {
	case "true":
		return true, nil
	case "false":
		return false, nil
	}
	return false, plan.Errorf(plan.Expression, "%s must be true or false, but %v gave %s", key, condition.Source(), describe(v))
}

// word evaluates the short text under the given key. An absent template gives "".
func (s scope) word(ctx workflow.Context, key string, t plan.Template) (string, *plan.Error) {
	v, failure := s.evaluateText(ctx, t)
	if failure != nil || v.IsZero() {
		return "", failure
	}
	text, err := decodeInline(v)
	if err != nil {
		return "", plan.Errorf(plan.TooLarge, "%s gave %d bytes, and may hold %d", key, v.Size(), protocol.InlineLimit)
	}
	return plan.AsText(text), nil
}

// describe shows a value in a message.
func describe(v protocol.Value) string {
	switch {
	case v.Handle != nil:
		return "a large value"
	case string(v.Data) == "null":
		return "nil"
	}
	return plan.Shorten(string(v.Data), 80)
}
