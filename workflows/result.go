package workflows

import (
	"encoding/json"

	"go.temporal.io/sdk/temporal"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// result is what a step, or a list of steps, came to.
type result struct {
	skipped bool
	// idle marks a list in which every step was skipped.
	idle   bool
	output protocol.Value
	text   protocol.Value
	files  protocol.Value
	agent  string
	usage  protocol.Usage
	// rejected is the output that a failure turned down.
	rejected protocol.Value
	// failure is set if the step did not succeed.
	failure *plan.Error
	// rescued is the error that a fallback made good.
	rescued    *plan.Error
	answeredBy string
	// branches gives a fan-out's `results`.
	branches func() protocol.Tree
	// frozen, if set, holds all that can be read of a step that ended in another workflow.
	frozen map[string]protocol.Value
}

func failed(e *plan.Error) result { return result{failure: e} }

// passedUp is the part of a failed step's result that the block around it fails with.
func (r result) passedUp() result { return result{failure: r.failure, rejected: r.rejected} }

// resultOf makes the result of a step that computed a value.
func resultOf(output protocol.Value, failure *plan.Error) result {
	r := result{output: output, failure: failure}
	if output.IsText() {
		r.text = output
	}
	return r
}

func statusOf(failure *plan.Error) protocol.Status {
	switch {
	case failure == nil:
		return protocol.Succeeded
	case failure.Type == plan.Canceled:
		return protocol.Canceled
	default:
		return protocol.Failed
	}
}

func (r result) status() protocol.Status {
	if r.skipped {
		return protocol.Skipped
	}
	return statusOf(r.failure)
}

// lastError is the step's `error`.
func (r result) lastError() *plan.Error {
	if r.failure != nil {
		return r.failure
	}
	return r.rescued
}

var (
	stepFields   = []string{"agent", "answered_by", "error", "files", "output", "results", "status", "text", "usage"}
	branchFields = []string{"agent", "error", "output", "status"}
)

// field gives steps.ID.NAME.
func (r result) field(name string) protocol.Tree {
	switch {
	case r.frozen != nil:
		return protocol.Tree{Value: r.frozen[name]}
	case name == "answered_by" && r.answeredBy != "":
		return leaf(r.answeredBy)
	case name == "status":
		return leaf(r.status())
	case name == "output":
		return protocol.Tree{Value: r.output}
	case name == "text" && r.text.IsZero() && r.status() == protocol.Succeeded:
		return leaf("")
	case name == "text":
		return protocol.Tree{Value: r.text}
	case name == "agent" && r.agent != "":
		return leaf(r.agent)
	case name == "error":
		return errorTree(r.lastError(), r.rejected)
	case name == "files" && r.files.IsZero() && r.status() == protocol.Succeeded:
		return protocol.Tree{Shape: protocol.List}
	case name == "files":
		return protocol.Tree{Value: r.files}
	case name == "usage":
		return usageTree(r.usage)
	case name == "results" && r.branches != nil:
		return r.branches()
	}
	return protocol.Tree{}
}

func (r result) fields(names []string) protocol.Tree {
	tree := protocol.Tree{Shape: protocol.Object}
	for _, name := range names {
		tree.Put(name, r.field(name))
	}
	return tree
}

// errorTree gives an error all its fields, with "" for text that it lacks.
func errorTree(e *plan.Error, output protocol.Value) protocol.Tree {
	if e == nil {
		return protocol.Tree{}
	}
	return protocol.Tree{
		Shape: protocol.Object,
		Keys:  []string{"type", "code", "message", "step", "agent", "details", "output"},
		Parts: []protocol.Tree{
			leaf(e.Type), leaf(e.Code), leaf(e.Message), leaf(e.Step), leaf(e.Agent),
			{Value: protocol.Value{Data: e.Details}}, {Value: output},
		},
	}
}

func usageTree(u protocol.Usage) protocol.Tree {
	return protocol.Tree{
		Shape: protocol.Object,
		Keys:  []string{"calls", "input_tokens", "output_tokens", "tokens", "cost"},
		Parts: []protocol.Tree{leaf(u.Calls), leaf(u.InputTokens), leaf(u.OutputTokens), leaf(u.Tokens()), leaf(u.Cost)},
	}
}

func leaf[T ~string | ~int | ~int64 | ~float64](v T) protocol.Tree {
	data, _ := json.Marshal(v) // text and finite numbers always have a JSON form
	return protocol.Tree{Value: protocol.Value{Data: data}}
}

func orNull(v protocol.Value) protocol.Value {
	if v.IsZero() {
		return protocol.Value{Data: json.RawMessage("null")}
	}
	return v
}

func canceled() *plan.Error { return plan.Errorf(plan.Canceled, "stopped before it could end") }

// interrupted is the failure of a step whose timer or activity gave err.
func interrupted(err error) *plan.Error {
	if temporal.IsCanceledError(err) {
		return canceled()
	}
	return plan.Errorf(plan.OutcomeUnknown, "the worker could not finish the step: %v", err)
}
