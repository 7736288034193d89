package plan

import (
	"encoding/json"
	"fmt"
)

// ErrorType is the kind of a step's failure. It decides retries and fallbacks.
type ErrorType string

// The error types.
const (
	NoAgent     ErrorType = "no_agent"
	Unreachable ErrorType = "unreachable"
	RateLimited ErrorType = "rate_limited"

	Timeout        ErrorType = "timeout"
	AgentError     ErrorType = "agent_error"
	InvalidOutput  ErrorType = "invalid_output"
	OutcomeUnknown ErrorType = "outcome_unknown"

	InvalidInput   ErrorType = "invalid_input"
	TooLarge       ErrorType = "too_large"
	Denied         ErrorType = "denied"
	Rejected       ErrorType = "rejected"
	Conflict       ErrorType = "conflict"
	BudgetExceeded ErrorType = "budget_exceeded"
	MaxRounds      ErrorType = "max_rounds"
	Stalled        ErrorType = "stalled"
	InvalidPlan    ErrorType = "invalid_plan"
	Expression     ErrorType = "expression"
	Failed         ErrorType = "failed"
	Canceled       ErrorType = "canceled"
)

// ErrorTypes lists every error type.
func ErrorTypes() []ErrorType {
	return []ErrorType{
		NoAgent, Unreachable, RateLimited, Timeout, AgentError, InvalidOutput, OutcomeUnknown,
		InvalidInput, TooLarge, Denied, Rejected, Conflict, BudgetExceeded, MaxRounds, Stalled,
		InvalidPlan, Expression, Failed, Canceled,
	}
}

// NotTaken tells that the agent did not take the work, so any call may be sent again.
func (t ErrorType) NotTaken() bool {
	return t == NoAgent || t == Unreachable || t == RateLimited
}

// MayHaveRun tells that the agent may have done the work in spite of the error.
func (t ErrorType) MayHaveRun() bool {
	return t == Timeout || t == AgentError || t == InvalidOutput || t == OutcomeUnknown
}

// Error is a failure as the language sees it: the value of `error` in a fallback.
type Error struct {
	Type    ErrorType `json:"type"`
	Code    string    `json:"code,omitempty"`
	Message string    `json:"message"`
	// Step is the path of the step where the failure began.
	Step    string          `json:"step,omitempty"`
	Agent   string          `json:"agent,omitempty"`
	Details json.RawMessage `json:"details,omitempty"`
}

// Errorf makes an error of the given type.
func Errorf(t ErrorType, format string, args ...any) *Error {
	return &Error{Type: t, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return string(e.Type) + ": " + e.Message }
