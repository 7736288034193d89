package support

import "github.com/reachflow/reachflow/a2a"

const intentContract = `{
	"input": {"message": "string"},
	"output": {
		"intent": {"type": "string", "enum": ["refund", "cancel", "problem", "question"]},
		"wants_person": "boolean"
	},
	"read_only": true
}`

var intentRules = []rule{
	{"refund", "refund, money back, reimburse, return"},
	{"cancel", "cancel, cancelled, cancellation, close my, delete my"},
	{"problem", "broken, damaged, late, missing, wrong, twice, declined, failed, locked, cannot, can't, never, hasn't, has not"},
}

const personPhrases = "human, real person, a person, representative, operator, manager, supervisor, " +
	"an agent, live agent, talk to someone, speak to someone, speak with someone, call me"

type customerMessage struct {
	Message string `json:"message"`
}

type intent struct {
	Intent      string `json:"intent"`
	WantsPerson bool   `json:"wants_person"`
}

func detectIntent(_ a2a.Message, in customerMessage) (intent, error) {
	w := wordingOf(in.Message)
	return intent{Intent: w.best(intentRules, "question"), WantsPerson: w.count(personPhrases) > 0}, nil
}
