package plan

import (
	"errors"
	"strings"
)

// MaxMessageBytes bounds an error's message, and its details, since history holds both.
const MaxMessageBytes = 4 << 10

// Shorten cuts text to about the given number of bytes, and marks the cut.
func Shorten(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}

// AsError returns the *Error in err's chain, or else err as one of type t.
func AsError(err error, t ErrorType) *Error {
	found := Error{Type: t, Message: err.Error()}
	if e, ok := errors.AsType[*Error](err); ok {
		found = *e
	}
	found.Message = Shorten(found.Message, MaxMessageBytes)
	return &found
}

// Misfit makes an error of a value's violations, or returns nil if it has none.
func Misfit(t ErrorType, what string, violations []Violation) *Error {
	if len(violations) == 0 {
		return nil
	}
	said := make([]string, len(violations))
	for i, v := range violations {
		said[i] = v.String()
	}
	return &Error{Type: t, Message: Shorten(what+": "+strings.Join(said, "; "), MaxMessageBytes)}
}
