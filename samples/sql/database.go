package sql

import (
	"context"
	"database/sql"
	_ "embed"
	"strings"
	"time"

	_ "modernc.org/sqlite"

	"github.com/reachflow/reachflow/agent"
)

const (
	payrollReader = "finance"
	maxRows       = 1000
	queryTimeout  = 5 * time.Second
)

var (
	//go:embed tables/orders.sql
	ordersTable string
	//go:embed tables/payroll.sql
	payrollTable string
)

type access struct {
	Allowed bool `json:"allowed"`
}

// checkAccess needs no SQL parser: a query is allowed if it runs on the caller's tables.
func checkAccess(ctx context.Context, q query) (access, error) {
	if _, err := runSQL(ctx, q); err == nil {
		return access{Allowed: true}, nil
	}
	_, err := selectAs(ctx, payrollReader, q.SQL) // a query that nobody can run is a mistake, not a refusal
	return access{}, err
}

type table struct {
	Rows []map[string]any `json:"rows"`
}

func runSQL(ctx context.Context, q query) (table, error) {
	return selectAs(ctx, agent.Message(ctx).Caller, q.SQL)
}

// selectAs runs a query on a database of its own, which holds only what the caller may read.
func selectAs(ctx context.Context, caller, text string) (table, error) {
	if strings.Contains(text, ";") {
		return table{}, agent.Reject("a query is one SELECT, with no semicolon")
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return table{}, err
	}
	defer db.Close()
	db.SetMaxOpenConns(1) // each connection has its own memory
	tables := ordersTable
	if caller == payrollReader {
		tables += payrollTable
	}
	if _, err := db.ExecContext(ctx, tables); err != nil {
		return table{}, err
	}
	rows, err := db.QueryContext(ctx, "SELECT * FROM ("+text+")")
	if err != nil {
		return table{}, agent.Reject("the query cannot run: %v", err)
	}
	defer rows.Close()
	return readTable(rows)
}

func readTable(rows *sql.Rows) (table, error) {
	names, err := rows.Columns()
	if err != nil {
		return table{}, err
	}
	cells := make([]any, len(names))
	for i := range cells {
		cells[i] = new(any)
	}
	t := table{Rows: []map[string]any{}}
	for rows.Next() {
		if len(t.Rows) == maxRows {
			return table{}, agent.Reject("the query gives over %d rows; add a LIMIT", maxRows)
		}
		if err := rows.Scan(cells...); err != nil {
			return table{}, err
		}
		row := map[string]any{}
		for i, name := range names {
			row[name] = *cells[i].(*any)
		}
		t.Rows = append(t.Rows, row)
	}
	return t, rows.Err()
}
