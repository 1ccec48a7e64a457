package message

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/tools"
)

// Status is what became of a message.
type Status string

// The statuses.
const (
	// Accepted means that the mail server took it, which does not prove that it arrived.
	Accepted Status = "accepted"
	// Prepared is a WhatsApp link that was handed to the merchant.
	Prepared Status = "prepared"
	Failed   Status = "failed"
	// Unknown means that it is being sent, or that the mail server never answered.
	Unknown Status = "unknown"
)

// Entry is one message in the log.
type Entry struct {
	LocalDate string `json:"local_date"`
	Channel   string `json:"channel"`
	To        string `json:"to"`
	About     string `json:"about"`
	Ref       string `json:"ref,omitempty"`
	Subject   string `json:"subject"`
	Status    Status `json:"status"`
	Error     string `json:"error,omitempty"`
	Operator  string `json:"operator"`
	Operation string `json:"operation_id"`
	// Step is the state behind Status.
	Step operations.State `json:"-"`
}

// The log is the gate's own record of the steps that carry a message. It is written
// before anything is sent, so no failure or crash can leave a message out of it.
const selectMessages = "SELECT * FROM steps INDEXED BY steps_messages WHERE commerce = ? AND kind GLOB 'message.*' "

const newestFirst = selectMessages + "ORDER BY created DESC, rowid DESC"

// Log lists the commerce's messages, newest first.
func Log(env *tools.Env) tools.List[Entry] {
	steps := tools.Query[operations.Step](env.DB, newestFirst, env.Commerce)
	return tools.MapPage(steps, func(_ context.Context, page []operations.Step) ([]Entry, error) { return entries(env, page) })
}

// Search lists the messages whose recipient, subject or Ref holds text. Steps are sealed, so it opens every one.
func Search(ctx context.Context, env *tools.Env, text string) ([]Entry, error) {
	var steps []operations.Step
	if err := env.DB.Select(ctx, &steps, newestFirst, env.Commerce); err != nil {
		return nil, err
	}
	all, err := entries(env, steps)
	text = lang.Fold(text)
	return slices.DeleteFunc(all, func(e Entry) bool { return !strings.Contains(lang.Fold(e.To+" "+e.Subject+" "+e.Ref), text) }), err
}

// Troubled lists, oldest first, the messages of one kind of effect since a moment that are Failed or Unknown.
func Troubled(ctx context.Context, env *tools.Env, kind string, since clock.Stamp) ([]Entry, error) {
	var steps []operations.Step
	err := env.DB.Select(ctx, &steps, selectMessages+"AND created >= ? AND kind = ? AND state <> 'done' ORDER BY created, rowid", env.Commerce, since, kind)
	if err != nil {
		return nil, err
	}
	return entries(env, steps)
}

func entries(env *tools.Env, steps []operations.Step) ([]Entry, error) {
	entries := make([]Entry, len(steps))
	for i, step := range steps {
		var (
			email   Email
			outcome operations.Outcome
		)
		if err := errors.Join(env.Sealer.Open(step.Effect, &email), env.Sealer.Open(step.Outcome, &outcome)); err != nil {
			return nil, err
		}
		entry := Entry{
			LocalDate: env.LocalTime(step.Created.Time()), Channel: "email", To: cmp.Or(email.To, "the owner"), About: email.About, Ref: email.Ref,
			Subject: email.Letter.Subject.In(email.Language), Status: Failed, Operator: step.Operator, Operation: step.Operation, Step: step.State,
		}
		switch {
		case step.State.Open():
			entry.Status = Unknown
		case step.State == operations.Done:
			entry.Status = Accepted
		}
		if step.Kind == (Chat{}).Kind() {
			if entry.Channel, entry.To = "whatsapp", email.To; entry.Status == Accepted {
				entry.Status = Prepared
			}
		}
		if outcome.Error != nil {
			entry.Error = outcome.Error.Message
		}
		entries[i] = entry
	}
	return entries, nil
}
