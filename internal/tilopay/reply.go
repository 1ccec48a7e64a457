package tilopay

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/redact"
)

// Reply is one of Tilopay's answers. Any scalar in it may be a string, a number, null or missing.
type Reply struct {
	// Status is the HTTP status.
	Status int
	Body   *jsontree.Node

	name    string
	secrets *redact.Secrets
}

// Field returns the first of the named fields that has a value, as text.
func (r Reply) Field(names ...string) string { return r.Body.Field(names...) }

// Message returns Tilopay's explanation, from wherever this endpoint puts it, quoted.
func (r Reply) Message() string {
	for _, name := range []string{"message", "result", "description", "ReasonCodeDescription", "error"} {
		field := r.Body.Get(name)
		text := field.Scalar()
		if field != nil && len(field.Children) > 0 {
			text = string(redact.Foreign{Node: field}.Masked().Bytes())
		}
		if text != "" {
			return lang.Quote(lang.Clip(r.secrets.Scrub(text), 300))
		}
	}
	return "no reason given"
}

// isRefusal reports whether a status, in HTTP or in a body's type, means that the request was turned down unprocessed.
func isRefusal(status int) bool {
	return status == http.StatusMultipleChoices || status >= 400 && status <= 405 ||
		status == http.StatusUnprocessableEntity || status == http.StatusTooManyRequests
}

// Refusal is the error for a request that Tilopay turned down.
func (r Reply) Refusal() *fault.Error {
	refusal := fault.New(fault.ProviderError, "Tilopay refused %s: %s", r.name, r.Message()).With(fault.Refused)
	refusal.Provider = cmp.Or(r.Field("type", "code"), strconv.Itoa(r.Status))
	if r.Field("type") == "429" {
		refusal.Code = fault.RateLimited
		refusal.Fate = fault.TurnedAway
	}
	return refusal
}

// Unexpected is the error for a reply that lacks what is needed. On a write it leaves the outcome in doubt.
func (r Reply) Unexpected(lacking string) *fault.Error {
	return fault.New(fault.UnexpectedResponse, "Tilopay's answer to %s has no %s (%s)", r.name, lacking, r.Message())
}

// Refused returns the Refusal if the body, despite HTTP 200, is one of Tilopay's error envelopes.
func (r Reply) Refused() error {
	if status, err := strconv.Atoi(r.Field("type")); err == nil && isRefusal(status) {
		return r.Refusal()
	}
	return nil
}

// Expect passes a reply whose type is one of those given. A known error is
// Refused; anything else is Unexpected.
func (r Reply) Expect(types ...string) error {
	if slices.Contains(types, r.Field("type")) {
		return nil
	}
	if err := r.Refused(); err != nil {
		return err
	}
	return r.Unexpected("sign of success")
}
