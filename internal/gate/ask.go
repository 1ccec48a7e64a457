package gate

import (
	"context"
	"errors"
	"strings"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operations"
)

// request is the result of a call that needs someone's yes.
type request struct {
	RequiresConfirmation bool            `json:"requires_confirmation"`
	Message              string          `json:"message"`
	Approval             confirm.Kind    `json:"approval"`
	ApprovalID           string          `json:"approval_id,omitempty"`
	Token                string          `json:"confirmation_token,omitempty"`
	Fingerprint          string          `json:"fingerprint,omitempty"`
	Channel              confirm.Channel `json:"channel"`
	SecondChannel        *string         `json:"second_channel"`
	Warning              string          `json:"warning,omitempty"`
	ExpiresIn            int             `json:"expires_in_seconds"`
	Risk                 string          `json:"risk_level"`
	Approver             string          `json:"approver"`
	// Status and Operation point at the interrupted write that this one would finish.
	Status    operations.Status `json:"status,omitempty"`
	Operation string            `json:"operation_id,omitempty"`
	confirm.Shown
}

const highRisk = "high"

// ask opens an approval, gets it to whoever must give it, and tells the agent what to do.
func (c *call) ask(ctx context.Context, d *draft, kind confirm.Kind, preview confirm.Preview, facts string) (*jsontree.Node, error) {
	asked := request{
		RequiresConfirmation: true, Approval: kind, Channel: confirm.Chat, ExpiresIn: int(confirm.Lifetime.Seconds()),
		Risk: "normal", Approver: c.operator.Name, Shown: preview.In(c.settings.Language),
	}
	if c.settings.IsHighRisk(d.Money()) || d.Batch && len(d.Steps) > 1 || len(d.repeats) > 0 {
		asked.Risk = highRisk
	}
	if d.resumes != "" {
		asked.Status, asked.Operation = operations.Partial, d.resumes
	}
	c.entry.Decision = awaitingApproval
	var err error
	switch kind {
	case confirm.Code:
		err = c.sendCode(ctx, &asked, preview, facts)
	case confirm.Token, confirm.Fingerprint:
		err = c.handOutProof(ctx, &asked, preview, facts)
	case confirm.Bank:
		asked.Channel = confirm.Email
	}
	if err != nil {
		return nil, err
	}
	asked.Message = "Nothing has happened yet. Show the person this preview, " + nextStep(kind, asked.Channel) + ". Confirm one thing at a time."
	return jsontree.From(asked)
}

func nextStep(kind confirm.Kind, channel confirm.Channel) string {
	const onYes, withCode = "and only after their explicit yes repeat the same call with ", " Then repeat the same call with confirmation_code. Never guess it"
	switch {
	case kind == confirm.Flag:
		return onYes + "confirm: true"
	case kind == confirm.Fingerprint:
		return onYes + "confirm: true and this fingerprint"
	case kind == confirm.Token:
		return onYes + "this confirmation_token"
	case kind == confirm.Bank:
		return "ask them for the code that the bank emailed, and repeat the same call with code. Never guess it"
	case channel == confirm.Email:
		return "and ask them for the six-digit code that was emailed to the owner." + withCode
	case channel == confirm.Desktop:
		return "and ask them for the six-digit code in the window that opened on their desktop." + withCode
	}
	return "and ask them to run `tilopay-mcp codes` in a terminal of their own (with --sandbox if this is the sandbox) and tell you the six-digit code." + withCode
}

func (c *call) issue(ctx context.Context, asked *request, preview confirm.Preview, facts string) (confirm.Approval, error) {
	approval, err := confirm.New(c.session.Vault.Keys, asked.Approval, asked.Channel, c.binding(), facts, preview, c.now())
	if err != nil {
		return approval, err
	}
	asked.ApprovalID = approval.ID
	err = c.session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
		if err := confirm.Issue(ctx, tx, approval); err != nil {
			return err
		}
		c.entry.Approval = approval.ID
		return c.append(ctx, tx, awaitingApproval)
	})
	c.logged = err == nil
	return approval, err
}

func (c *call) handOutProof(ctx context.Context, asked *request, preview confirm.Preview, facts string) error {
	if asked.Approval == confirm.Token && c.CanElicit {
		asked.Channel = confirm.Elicitation
	}
	approval, err := c.issue(ctx, asked, preview, facts)
	switch proof := approval.Proof(c.session.Vault.Keys); {
	case err != nil:
	case asked.Channel == confirm.Elicitation:
		c.question = &Question{
			State: proof, Message: redact.Accounts(c.session.Secrets.Scrub(asked.String())), Label: lang.T("I approve", "Lo apruebo").In(c.settings.Language),
		}
	case asked.Approval == confirm.Token:
		asked.Token = proof
	default:
		asked.Fingerprint = proof
	}
	return err
}

func (c *call) sendCode(ctx context.Context, asked *request, preview confirm.Preview, facts string) error {
	courier, err := c.courier(ctx)
	if err != nil {
		return err
	}
	asked.Approver = "owner"
	if asked.Channel, err = courier.Channel(c.ownerIsCalling()); err != nil {
		return err
	}
	approval, err := c.issue(ctx, asked, preview, facts)
	if err != nil {
		return err
	}
	notice := confirm.Notice{Code: approval.Proof(c.session.Vault.Keys), Preview: preview, Language: c.settings.Language}
	if asked.Channel, err = courier.Deliver(ctx, approval.Channel, notice); err != nil {
		c.logged = false // The failure gets an entry of its own.
		// A mail server's reply can quote the message, and the message holds the code.
		failure := fault.New(fault.DeliveryFailed, "the code could not be emailed to the owner, so no approval is open: %s", strings.ReplaceAll(err.Error(), notice.Code, redact.Mark))
		state := confirm.Undelivered
		if fault.From(err).Fate == fault.InDoubt {
			state = confirm.Cancelled // It may have arrived, so it counts as one of the operator's codes.
		}
		return errors.Join(failure, c.closeApproval(ctx, approval.ID, state))
	}
	if asked.Risk == highRisk && courier.OwnerPhone != "" {
		if err := courier.Text(ctx, notice); err != nil {
			asked.Warning = "The code could not be sent by SMS as well: " + err.Error()
		} else {
			asked.SecondChannel = new("sms")
		}
	}
	if asked.Channel == approval.Channel {
		return nil
	}
	return c.session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
		return confirm.Reroute(ctx, tx, approval.ID, asked.Channel)
	})
}
