package flowtest

import (
	"cmp"

	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// reply turns what a mock gives into the outcome of a call.
func (w *world) reply(call protocol.Call, contract plan.Contract, m *mock, gives map[string]any) protocol.Outcome {
	o := takenBy(call)
	o.Usage, o.Took = m.usage, plan.Duration(m.delay)
	if fields, fails := gives["error"].(map[string]any); fails {
		o.Error = w.failure(m, fields)
		if o.Error.Agent = o.Agent; o.Error.Type == plan.NoAgent {
			o.Agent, o.Instance, o.Error.Agent = "", "", ""
		}
		return o
	}
	if question, asks := gives["question"].(map[string]any); asks {
		o.Open = &protocol.Task{Agent: o.Agent, Instance: o.Instance, ID: call.Key}
		o.Inquiry = &protocol.Inquiry{Text: plan.AsText(question["text"])}
		if question["with"] != nil {
			o.Inquiry.With = w.keep(question["with"])
		}
		return o
	}
	o.Usage.Cost = cmp.Or(o.Usage.Cost, contract.Cost)
	text := plan.AsText(gives["text"])
	output, isData := gives["output"]
	if !isData {
		output, isData = parsed(text, call.Route, contract)
	}
	if isData {
		o.Output = w.keep(output)
	}
	if text != "" || !isData {
		o.Text = w.keep(text)
	}
	if files, isList := gives["files"].([]any); isList {
		o.Files = w.keep(files)
	} else if gives["files"] != nil {
		o.Files = w.keep([]any{gives["files"]})
	}
	switch miss := misfit(contract, plan.InvalidOutput, "the answer", contract.Output.Validate(output)); {
	case miss == nil:
	case !m.offContract:
		w.stopf("line %d: in the mock for %s, %s", m.line, call.Path, miss.Message)
	case !contract.Lenient:
		o.Error, miss.Agent = miss, o.Agent
	}
	return o
}

// parsed gives the output of an answer that has only text: the JSON in it where a schema is declared, and else the text.
func parsed(text string, route protocol.Route, contract plan.Contract) (output any, isData bool) {
	output, err := plan.Decode(plan.JSONIn(text))
	if err != nil || !route.ParseText || len(contract.Output.Validate(output)) > 0 && len(contract.Output.Validate(text)) == 0 {
		return text, false
	}
	return output, true
}

func (w *world) failure(m *mock, fields map[string]any) *plan.Error {
	name := plan.AsText(fields["type"])
	if why := unknownErrorType(name); why != "" {
		w.stopf("line %d: %s", m.line, why)
	}
	failure := &plan.Error{Type: plan.ErrorType(name), Code: plan.AsText(fields["code"]), Message: cmp.Or(plan.AsText(fields["message"]), "the mock failed")}
	if fields["details"] != nil {
		failure.Details, _ = plan.Encode(fields["details"]) // an expression gives only JSON
	}
	return failure
}
