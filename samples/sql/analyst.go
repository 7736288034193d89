package sql

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	measureWord = regexp.MustCompile(`\b(revenue|units|payroll)\b`)
	groupWord   = regexp.MustCompile(`\b(?:by|per|each) (region|year)\b`)
	yearWord    = regexp.MustCompile(`\b20\d\d\b`)
)

type measure string

func (measure) Enum() []string { return []string{"revenue", "units", "payroll"} }

var sources = map[measure]struct{ table, column string }{
	"revenue": {"orders", "cents"},
	"units":   {"orders", "units"},
	"payroll": {"payroll", "cents"},
}

type group string

func (group) Enum() []string { return []string{"region", "year"} }

// report is what a question asks for. Its enums keep a user's text out of the query.
type report struct {
	Measure measure `json:"measure"`
	By      group   `json:"by,omitempty"`
	Year    int     `json:"year,omitempty"`
}

type question struct {
	Question      string `json:"question"`
	Clarification string `json:"clarification,omitempty"`
}

type reading struct {
	Report  report `json:"report" jsonschema:"A guess, if there is something to ask back."`
	AskBack string `json:"ask_back" jsonschema:"Empty if the question is clear."`
}

func readQuestion(_ context.Context, q question) (reading, error) {
	text := strings.ToLower(q.Clarification + " " + q.Question)
	named := measure(measureWord.FindString(text))
	r := reading{Report: report{Measure: cmp.Or(named, "revenue")}}
	if named == "" {
		r.AskBack = "Do you mean revenue, units or payroll?"
	}
	if by := groupWord.FindStringSubmatch(text); by != nil {
		r.Report.By = group(by[1])
	}
	r.Report.Year, _ = strconv.Atoi(yearWord.FindString(text)) // 0 stands for every year
	return r, nil
}

type assignment struct {
	Report     report      `json:"report"`
	Objections []objection `json:"objections,omitempty"`
}

type query struct {
	SQL string `json:"sql"`
}

func writeSQL(_ context.Context, a assignment) (query, error) {
	source := sources[a.Report.Measure]
	columns := fmt.Sprintf("sum(%s) AS %s", source.column, a.Report.Measure)
	var conditions []string
	if a.Report.Year != 0 {
		conditions = append(conditions, fmt.Sprintf("year = %d", a.Report.Year))
	}
	if slices.Contains(a.Objections, countsCanceled) {
		conditions = append(conditions, paidOnly)
	}
	rest := "FROM " + source.table
	if len(conditions) > 0 {
		rest += " WHERE " + strings.Join(conditions, " AND ")
	}
	if by := string(a.Report.By); by != "" {
		columns, rest = by+", "+columns, rest+" GROUP BY "+by
	}
	if slices.Contains(a.Objections, unordered) {
		rest += " ORDER BY 1"
	}
	return query{"SELECT " + columns + " " + rest}, nil
}
