package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/tools"
)

func (w *write) binding() confirm.Binding {
	return confirm.Binding{
		Operator:  w.operator.Name,
		Client:    w.client,
		Commerce:  w.commerce.Name,
		Tool:      w.tool.Name,
		Arguments: w.digest,
	}
}

// offer returns the proof that came with the call, if any did.
func (w *write) offer() (confirm.Offer, bool) {
	switch {
	case w.args.Code != "":
		return confirm.Offer{Kind: confirm.Code, Proof: w.args.Code}, true
	case w.answer != nil:
		return confirm.Offer{Kind: confirm.Token, Proof: w.answer.State, Elicited: true}, true
	case w.args.Token != "":
		return confirm.Offer{Kind: confirm.Token, Proof: w.args.Token}, true
	case w.args.Confirm && w.args.Fingerprint != "":
		return confirm.Offer{Kind: confirm.Fingerprint, Proof: w.args.Fingerprint}, true
	}
	return confirm.Offer{}, false
}

// redeem finds the approval behind the call's proof, if it brought one. It is
// spent later, by commit, so an error in between leaves the proof usable.
func (w *write) redeem(ctx context.Context) error {
	offer, offered := w.offer()
	if !offered {
		return nil
	}
	var refusal error
	err := w.session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
		redeemed, err := confirm.Redeem(ctx, tx, w.keys(), w.binding(), offer, w.now())
		w.approval = redeemed.Approval
		refusal = redeemed.Refusal
		declined := offer.Elicited && !w.answer.Accepted
		if err != nil || refusal != nil || !declined {
			return err
		}
		refusal = fault.New(fault.ConfirmationInvalid,
			"the person did not approve it, or the client's form was not shown or not answered in time. "+
				"If they said no, leave it. If they still want it, repeat the same call, which then asks for a code")
		return confirm.Close(ctx, tx, w.approval.ID, confirm.Cancelled)
	})
	w.trail.entry.Approval = w.approval.ID
	if w.approval.State == confirm.Spent && w.approval.Operation == "" { // A read has no result to replay.
		refusal = fault.New(fault.ConfirmationInvalid,
			"that approval has been used. Call again without it for a new preview")
	}
	return errors.Join(err, refusal)
}

// needed is the strictest of what the tool, the plan, each effect and the allowance ask for.
func (w *write) needed(d *draft) confirm.Kind {
	kind := w.tool.Approval
	for _, needs := range d.AllNeeds() {
		kind = confirm.Strictest(kind, needs.Approval)
	}
	if kind == confirm.None && len(d.gifts()) > 0 {
		kind = confirm.Token
	}
	if d.whyCode != (lang.Text{}) || kind.IsAgentsWord() && w.settings.StrictApproval {
		return confirm.Code
	}
	return kind
}

// isApproved reports whether the write has the yes that it needs. A proof for other facts is an error.
func (w *write) isApproved(ctx context.Context, d *draft, kind confirm.Kind) (bool, error) {
	hasProof := w.approval.ID != ""
	switch {
	case w.preapproved:
		return true, nil
	case kind == confirm.None && !hasProof:
		return true, nil
	case kind == confirm.Flag && w.args.Confirm:
		return true, nil
	case kind != confirm.None && !w.tool.Accepts(kind):
		return false, fmt.Errorf("%s needs a %s, which its catalog entry does not declare", w.tool.Name, kind)
	case kind == confirm.Bank && w.bringsSecret():
		return true, w.checkBankAttempts(ctx)
	case !hasProof:
		return false, nil
	}
	facts, err := w.facts(d, w.preview(d))
	if err != nil {
		return false, err
	}
	strictEnough := confirm.Strictest(kind, w.approval.Kind) == w.approval.Kind
	if w.approval.Facts == facts && strictEnough {
		return true, nil
	}
	if d.Unread != nil {
		return false, fault.New(fault.From(d.Unread).Code, "what was approved could not be checked again: %v. "+
			"The proof still holds: call again with it, or without it for a new preview", d.Unread)
	}
	stale := fault.New(fault.Stale, "things have changed since the preview that was approved. "+
		"Call again without the proof, and have the new preview approved")
	return false, errors.Join(w.closeApproval(ctx, w.approval.ID, confirm.Cancelled), stale)
}

func (w *write) closeApproval(ctx context.Context, id string, state confirm.State) error {
	return w.session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
		return confirm.Close(ctx, tx, id, state)
	})
}

// secretParam names the argument that carries the bank's code: the one that the catalog marks as secret.
func secretParam(tool *tools.Tool) string {
	for _, param := range tool.Params {
		if param.Secret {
			return param.Name
		}
	}
	return ""
}

func (w *write) bringsSecret() bool { return parsed(w.args.Own).Get(secretParam(w.tool)) != nil }

// checkBankAttempts stops guessing at a code that only the bank can check.
func (w *write) checkBankAttempts(ctx context.Context) error {
	var misses int
	since := clock.At(w.now().Add(-24 * time.Hour))
	_, err := w.session.DB.Get(ctx, &misses, `SELECT count(*) FROM operations JOIN steps ON steps.operation = id
		WHERE operations.commerce = ? AND operations.created > ? AND resource = ? AND state IN ('failed', 'unknown')`,
		w.commerce.Name, since, w.trail.entry.Resource)
	if err != nil || misses < confirm.MaxAttempts {
		return err
	}
	return fault.New(fault.ConfirmationInvalid,
		"the bank's code has been tried %d times. Finish or cancel this in the bank's portal", misses)
}
