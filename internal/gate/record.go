package gate

import (
	"cmp"
	"context"
	"regexp"

	"tilopay-mcp/audit"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/tools"
)

// The decisions that the audit log records for a call. A step's decision is its state.
const (
	allowed          = "allowed"
	refused          = "refused"
	failed           = "failed"
	awaitingApproval = "confirmation_required"
	duplicate        = "duplicate"
	replayed         = "replayed"
)

var (
	identifier = regexp.MustCompile(`^[A-Za-z0-9_.|/-]*$`)
	phrase     = regexp.MustCompile(`^[A-Za-z0-9_.,:=() /-]*$`)
)

// plain lets an identifier into the audit log. Anything that could be free text,
// personal data or a secret becomes a pseudonym: the same for the same text, and irreversible.
func plain(session *installation.Session, text string) string {
	return shaped(session, text, identifier, 64)
}

func shaped(session *installation.Session, text string, shape *regexp.Regexp, limit int) string {
	if len(text) <= limit && shape.MatchString(text) && redact.Accounts(session.Secrets.Scrub(text)) == text {
		return text
	}
	return pseudonym(session, text)
}

func pseudonym(session *installation.Session, text string) string {
	return "~" + session.Vault.Keys.Digest("pseudonym", text)[:16]
}

func (c *call) resource(resource tools.Resource) string {
	switch {
	case resource.ID == "":
		return resource.Kind
	case resource.Personal:
		return resource.Kind + ":" + pseudonym(c.session, resource.ID)
	}
	return resource.Kind + ":" + plain(c.session, resource.ID)
}

// stamped fills in who made the call, and under which rules.
func (c *call) stamped(entry audit.Entry) audit.Entry {
	entry.Request, entry.Commerce = c.id, cmp.Or(entry.Commerce, c.commerce.Name)
	entry.Operator = plain(c.session, cmp.Or(entry.Operator, c.Operator))
	entry.Client = shaped(c.session, c.Client, phrase, 64)
	switch {
	case entry.Tool != "":
	case c.tool == nil:
		entry.Tool = pseudonym(c.session, c.Tool)
	default:
		entry.Tool, entry.Scope = c.tool.Name, cmp.Or(entry.Scope, string(c.tool.Scope))
	}
	entry.Policy = c.settings.Policy(c.gate.Registry.Hash)
	return entry
}

// append logs the call's decision inside a transaction. The caller sets c.logged once that commits.
func (c *call) append(ctx context.Context, tx *database.Tx, decision string) error {
	if err := appendFlood(ctx, tx, c.session, c.Operator); err != nil {
		return err
	}
	c.entry.Decision = decision
	c.entry = c.stamped(c.entry)
	return c.session.Log.Append(ctx, tx, c.now(), c.entry)
}

// log records a call that has not recorded itself. Without the keyring there is no session, and nothing is appended.
func (c *call) log(ctx context.Context, outcome error) error {
	if c.session == nil {
		return nil
	}
	if !c.logged {
		decision := cmp.Or(c.entry.Decision, allowed)
		if outcome != nil && decision != replayed {
			code := fault.From(outcome).Code
			decision, c.entry.Reason = decisionFor(code), string(code)
		}
		err := c.session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error { return c.append(ctx, tx, decision) })
		if err != nil {
			return err
		}
	}
	if c.session.Log.TakeDue() { // The answer does not wait for the keyring.
		c.gate.sending.Go(func() { c.tryCheckpoint(ctx) })
	}
	return nil
}

// tryCheckpoint follows entries that are safe whether or not it works. The next send insists on a checkpoint.
func (c *call) tryCheckpoint(ctx context.Context) {
	if err := c.session.Log.Checkpoint(ctx); err != nil {
		c.gate.Logger.Warn("checkpoint", "error", err)
	}
}

// decisionFor tells a call that was turned away from one that was let in and went wrong.
func decisionFor(code fault.Code) string {
	switch code {
	case fault.ProviderError, fault.UnexpectedResponse, fault.DeliveryFailed, fault.Cancelled, fault.Internal:
		return failed
	}
	return refused
}
