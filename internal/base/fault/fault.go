// Package fault defines the errors that a caller is meant to read.
package fault

import (
	"errors"
	"fmt"
)

// Code is the machine-readable kind of a failure.
type Code string

// The codes that a result's error.code can hold.
const (
	InvalidArguments    Code = "invalid_arguments"
	Forbidden           Code = "forbidden"
	OperatorDisabled    Code = "operator_disabled"
	RateLimited         Code = "rate_limited"
	CapExceeded         Code = "cap_exceeded"
	ConfirmationInvalid Code = "confirmation_invalid"
	TooManyCodes        Code = "too_many_codes"
	DeliveryFailed      Code = "delivery_failed"
	Stale               Code = "stale"
	IdempotencyConflict Code = "idempotency_conflict"
	Blocked             Code = "blocked"
	NotFound            Code = "not_found"
	Ambiguous           Code = "ambiguous"
	Declined            Code = "declined"
	ProviderError       Code = "provider_error"
	UnexpectedResponse  Code = "unexpected_response"
	NotConfigured       Code = "not_configured"
	AuditBroken         Code = "audit_broken"
	Cancelled           Code = "cancelled"
	Internal            Code = "internal"
)

// Error is a failure with its cause and its remedy, worded for the caller.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// RetryAfter is set where waiting is the remedy.
	RetryAfter int `json:"retry_after_seconds,omitempty"`
	// Candidates lists what an ambiguous name could mean.
	Candidates []string `json:"candidates,omitempty"`
	// Fate matters only for an error from sending something.
	Fate Fate `json:"-"`
	// Outage marks a failure that the next request would meet too, such as HTTP 503 or no answer in time.
	Outage bool `json:"-"`
	// Provider is the other side's own result code, for the audit log.
	Provider string `json:"provider_code,omitempty"`
}

// Fate says what became of something whose sending failed.
type Fate int

// The fates. The zero value is the cautious one.
const (
	// InDoubt means that it may have taken effect.
	InDoubt Fate = iota
	// Refused means that the other side said no.
	Refused
	// Unsent means that it never left this machine.
	Unsent
	// TurnedAway means that the other side had no room for it yet, which is no answer to what was asked.
	TurnedAway
)

// With returns a copy of e that has the given fate.
func (e *Error) With(fate Fate) *Error {
	copied := *e
	copied.Fate = fate
	return &copied
}

func (e *Error) Error() string { return e.Message }

// New formats an Error.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Among is the error for a name that fits several things.
func Among(candidates []string, format string, args ...any) *Error {
	err := New(Ambiguous, format, args...)
	err.Candidates = candidates
	return err
}

// From finds the Error in err's chain. Any other error is Internal.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{Code: Internal, Message: err.Error()}
}

// Is reports whether err carries code.
func Is(err error, code Code) bool { return err != nil && From(err).Code == code }
