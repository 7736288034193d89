package sql

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyFinanceReadsPayroll(t *testing.T) {
	const total = "SELECT sum(cents) AS payroll FROM payroll WHERE year = 2025"
	got, err := selectAs(t.Context(), payrollReader, total)
	require.NoError(t, err)
	assert.Equal(t, []map[string]any{{"payroll": int64(9500000)}}, got.Rows)

	verdict, err := checkAccess(t.Context(), query{total})
	require.NoError(t, err)
	assert.False(t, verdict.Allowed)
	_, err = runSQL(t.Context(), query{total})
	assert.ErrorContains(t, err, "no such table: payroll")
}

func TestAQueryIsOneBoundedSelect(t *testing.T) {
	for text, want := range map[string]string{
		"DELETE FROM orders":                                   "cannot run",
		"SELECT 1; SELECT 2":                                   "no semicolon",
		"SELECT nothing FROM orders":                           "cannot run",
		"SELECT 1 FROM orders a, orders b, orders c, orders d": "over 1000 rows",
	} {
		_, err := checkAccess(t.Context(), query{text})
		assert.ErrorContains(t, err, want, text)
	}
}
