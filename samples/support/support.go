// Package support is a sample: a flow that answers a customer's message, and
// the rule-based A2A agents that it calls. None of them needs a key.
package support

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"

	"github.com/reachflow/reachflow/a2a"
)

// Flow is the source of the flow named support-ticket.
//
//go:embed support.flow.yaml
var Flow []byte

// DemoInput is an input of Flow that the knowledge base can answer.
var DemoInput = json.RawMessage(`{"message":"I was charged twice for my order. Can I get a refund?","order_id":"A-1042"}`)

// Agents returns new agents that have, among them, every skill that Flow calls.
func Agents() []a2a.Agent {
	desk := newTicketDesk()
	return []a2a.Agent{
		agent("intent", "Tells what a customer wants.",
			skill("detect_intent", "Names the intent of a message, and whether it asks for a person.", intentContract, detectIntent)),
		agent("classifier", "Sorts customers' messages.",
			skill("classify_ticket", "Gives a message a category and a priority.", classifyContract, classify)),
		agent("kb", "Knows the help articles.",
			skill("search_kb", "Finds the articles that best answer a query.", searchContract, loadKnowledgeBase().search)),
		agent("writer", "Writes to customers.",
			skill("write_reply", "Writes a reply from articles, or from a ticket's id.", replyContract, writeReply)),
		agent("tickets", "Keeps the tickets that wait for a person.",
			skill("create_ticket", "Opens a ticket, once for each operation.", createContract, desk.create),
			skill("get_ticket", "Reads a ticket.", getContract, desk.get)),
	}
}

// servedSkill is a skill with the function that does its work.
type servedSkill struct {
	a2a.Skill
	handle func(a2a.Message) (a2a.Task, error)
}

// skill serves work, which takes the message's data as an In and answers with an Out.
func skill[In, Out any](id, description, contract string, work func(a2a.Message, In) (Out, error)) servedSkill {
	return servedSkill{
		Skill: a2a.Skill{ID: id, Description: description, Contract: json.RawMessage(contract)},
		handle: func(m a2a.Message) (a2a.Task, error) {
			var in In
			if m.Data == nil {
				return a2a.Task{}, rejection("%s takes a data part; its contract on the card lists the fields", id)
			}
			if err := json.Unmarshal(m.Data, &in); err != nil {
				return a2a.Task{}, rejection("the data does not fit the contract of %s: %v", id, err)
			}
			out, err := work(m, in)
			if err != nil {
				return a2a.Task{}, err
			}
			data, err := json.Marshal(out)
			return a2a.Task{Data: data}, err
		},
	}
}

func agent(name, description string, skills ...servedSkill) a2a.Agent {
	a := a2a.Agent{Name: name, Description: description}
	byID := map[string]servedSkill{}
	for _, s := range skills {
		a.Skills = append(a.Skills, s.Skill)
		byID[s.ID] = s
	}
	a.Handle = func(_ context.Context, m a2a.Message) (a2a.Task, error) {
		s, ok := byID[m.Skill]
		if !ok {
			return a2a.Task{}, rejection("%s has no skill %q", name, m.Skill)
		}
		return s.handle(m)
	}
	return a
}

func rejection(format string, args ...any) error {
	return &a2a.Error{Type: "invalid_input", Message: fmt.Sprintf(format, args...)}
}
