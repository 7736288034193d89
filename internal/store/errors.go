package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/reachflow/reachflow/internal/fault"
)

// within bounds an operation's time and classifies its error. A fault that the
// operation made itself is already worded for the user.
func within(ctx context.Context, limit time.Duration, doing string, do func(context.Context) error) error {
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	switch err := do(bounded); {
	case err == nil || fault.KindOf(err) != "":
		return err
	case ctx.Err() != nil:
		return fmt.Errorf("%s: %w", doing, ctx.Err())
	case bounded.Err() != nil:
		return fault.Unavailable.Errorf("%s: the database gave no answer in %s; try again", doing, limit)
	case isOutage(err):
		// pgx gives a line for each address that it tried.
		return fault.Unavailable.Errorf("%s: the database is unavailable; is it running? (%s)", doing, strings.Join(strings.Fields(err.Error()), " "))
	default:
		return fmt.Errorf("%s: %w", doing, err)
	}
}

// isOutage tells that the same statement may work once the database is well again.
func isOutage(err error) bool {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		// Lost connections, conflicts, lack of resources, shutdowns, and a standby after a failover.
		return slices.ContainsFunc([]string{"08", "40", "53", "57", "25006"}, func(class string) bool {
			return strings.HasPrefix(e.Code, class)
		})
	}
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		const primary = 0xff
		return slices.Contains([]int{sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR}, e.Code()&primary)
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[net.Error](err)
	return connecting || network || pgconn.SafeToRetry(err) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// orMissing returns missing in place of the lack of a row.
func orMissing(err, missing error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return missing
	}
	return err
}
