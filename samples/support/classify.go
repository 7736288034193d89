package support

import "github.com/reachflow/reachflow/a2a"

const classifyContract = `{
	"input": {"message": "string"},
	"output": {
		"category": {"type": "string", "enum": ["billing", "returns", "shipping", "account", "other"]},
		"priority": {"type": "string", "enum": ["high", "normal"]}
	},
	"read_only": true
}`

var categoryRules = []rule{
	{"billing", "charge, payment, pay, paid, card, invoice, receipt, bill, declined, tax"},
	{"returns", "return, refund, exchange, damaged, broken, cracked, faulty, cancel, replacement"},
	{"shipping", "parcel, package, delivery, deliver, ship, shipping, shipped, track, arrive, late, address"},
	{"account", "account, password, login, log in, sign in, locked, personal data"},
}

const urgentPhrases = "urgent, urgently, asap, immediately, fraud, stolen, hacked, charged twice, double charge, locked out"

type triage struct {
	Category string `json:"category"`
	Priority string `json:"priority"`
}

func classify(_ a2a.Message, in customerMessage) (triage, error) {
	w := wordingOf(in.Message)
	t := triage{Category: w.best(categoryRules, "other"), Priority: "normal"}
	if w.count(urgentPhrases) > 0 {
		t.Priority = "high"
	}
	return t, nil
}
