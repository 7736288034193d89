package store

import (
	"database/sql"
	"errors"
)

// sweepBatch keeps one round of a sweep well inside queryTimeout.
const sweepBatch = 1000

// ofEndedRun is the condition that the run_id of a table's row names a run that has ended.
func ofEndedRun(table string) string {
	return ` EXISTS (SELECT 1 FROM runs WHERE runs.id = ` + table + `.run_id AND runs.ending IS NOT NULL) `
}

// dropOfEndedRuns deletes a table's rows for a batch of the runs that have ended.
func dropOfEndedRuns(q session, table string) error {
	return q.exec(`DELETE FROM `+table+` WHERE run_id <> '' AND run_id IN
		(SELECT DISTINCT run_id FROM `+table+` AS t WHERE run_id <> '' AND`+ofEndedRun("t")+`LIMIT $1)`, sweepBatch)
}

// rowFound turns the error of a Scan into whether there was a row.
func rowFound(err error) (bool, error) {
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// namespaced is a name in a namespace, as TEXT columns hold them.
type namespaced struct{ namespace, name string }

func scanNamespaced(row scanner) (n namespaced, err error) {
	err = row.Scan(&n.namespace, &n.name)
	return n, err
}
