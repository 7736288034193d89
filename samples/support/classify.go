package support

import "context"

var categoryRules = []rule{
	{"billing", "charge, payment, pay, paid, card, invoice, receipt, bill, declined, tax"},
	{"returns", "return, refund, exchange, damaged, broken, cracked, faulty, cancel, replacement"},
	{"shipping", "parcel, package, delivery, deliver, ship, shipping, shipped, track, arrive, late, address"},
	{"account", "account, password, login, log in, sign in, locked, personal data"},
}

const urgentPhrases = "urgent, urgently, asap, immediately, fraud, stolen, hacked, charged twice, double charge, locked out"

type category string

func (category) Enum() []string {
	return []string{"billing", "returns", "shipping", "account", "other"}
}

type priority string

func (priority) Enum() []string { return []string{"high", "normal"} }

type triage struct {
	Category category `json:"category"`
	Priority priority `json:"priority"`
}

func classify(_ context.Context, in customerMessage) (triage, error) {
	w := wordingOf(in.Message)
	t := triage{Category: category(w.best(categoryRules, "other")), Priority: "normal"}
	if w.count(urgentPhrases) > 0 {
		t.Priority = "high"
	}
	return t, nil
}
