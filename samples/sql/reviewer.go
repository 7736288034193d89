package sql

import (
	"context"
	"strings"
)

const paidOnly = "status = 'paid'"

type objection string

const (
	countsCanceled objection = "counts_canceled_orders"
	unordered      objection = "groups_are_unordered"
)

func (objection) Enum() []string { return []string{string(countsCanceled), string(unordered)} }

type review struct {
	Approved   bool        `json:"approved"`
	Objections []objection `json:"objections,omitempty"`
}

func reviewSQL(_ context.Context, q query) (review, error) {
	text := strings.ToLower(q.SQL)
	var objections []objection
	if strings.Contains(text, "from orders") && !strings.Contains(text, paidOnly) {
		objections = append(objections, countsCanceled)
	}
	if strings.Contains(text, "group by") && !strings.Contains(text, "order by") {
		objections = append(objections, unordered)
	}
	return review{Approved: len(objections) == 0, Objections: objections}, nil
}
