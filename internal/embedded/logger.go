package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync/atomic"

	"go.temporal.io/server/common/log/tag"
)

// A server's phase decides what its errors mean.
const (
	building int32 = iota // all is on the caller's goroutine, so a fatal error can be returned
	changing              // starting or stopping: services miss one another, and say so
	serving
)

var errFatal = errors.New("the server gave up")

// logger passes on the little of Temporal's log that a user can act on.
type logger struct {
	to    *slog.Logger
	phase atomic.Int32
}

func (l *logger) enter(phase int32) { l.phase.Store(phase) }

func (*logger) Debug(string, ...tag.Tag) {}
func (*logger) Info(string, ...tag.Tag)  {}

func (l *logger) Warn(msg string, tags ...tag.Tag) { l.write(slog.LevelDebug, msg, tags) }

func (l *logger) Error(msg string, tags ...tag.Tag) {
	level := slog.LevelError
	// A caller that went away, such as a stopping worker, is no fault of the server's.
	if l.phase.Load() != serving || strings.Contains(cause(tags), context.Canceled.Error()) {
		level = slog.LevelDebug
	}
	l.write(level, msg, tags)
}

func (l *logger) DPanic(msg string, tags ...tag.Tag) { l.Error(msg, tags...) }

func (l *logger) Panic(msg string, tags ...tag.Tag) {
	l.write(slog.LevelError, msg, tags)
	panic(msg)
}

// Fatal must not return: its callers go on with what they failed to make.
func (l *logger) Fatal(msg string, tags ...tag.Tag) {
	err := fmt.Errorf("%w: %s: %s", errFatal, msg, cause(tags))
	if l.phase.Load() == building {
		panic(err)
	}
	// Not to the log, which may discard it: these are the process's last words.
	fmt.Fprintln(os.Stderr, "Temporal:", err)
	os.Exit(1)
}

// catchFatal, when deferred, turns a Fatal in the building phase into an error.
func catchFatal(err *error) {
	p := recover()
	if fatal, ok := p.(error); ok && errors.Is(fatal, errFatal) {
		*err = fatal
	} else if p != nil {
		panic(p)
	}
}

func (l *logger) write(level slog.Level, msg string, tags []tag.Tag) {
	ctx := context.Background()
	if !l.to.Enabled(ctx, level) {
		return
	}
	attrs := make([]slog.Attr, len(tags))
	for i, t := range tags {
		attrs[i] = slog.Any(t.Key(), t.Value())
	}
	l.to.LogAttrs(ctx, level, "Temporal: "+msg, attrs...)
}

func cause(tags []tag.Tag) string {
	for _, t := range tags {
		if strings.EqualFold(t.Key(), "error") {
			return fmt.Sprint(t.Value())
		}
	}
	return ""
}
