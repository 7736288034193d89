package support

import "context"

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

type wish string

func (wish) Enum() []string { return []string{"refund", "cancel", "problem", "question"} }

type intent struct {
	Intent      wish `json:"intent"`
	WantsPerson bool `json:"wants_person"`
}

func detectIntent(_ context.Context, in customerMessage) (intent, error) {
	w := wordingOf(in.Message)
	return intent{Intent: wish(w.best(intentRules, "question")), WantsPerson: w.count(personPhrases) > 0}, nil
}
