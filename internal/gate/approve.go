package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
)

func (c *call) binding() confirm.Binding {
	return confirm.Binding{Operator: c.Operator, Client: c.Client, Commerce: c.commerce.Name, Tool: c.tool.Name, Arguments: c.digest}
}

func (c *call) offer() (confirm.Offer, bool) {
	switch {
	case c.args.Code != "":
		return confirm.Offer{Kind: confirm.Code, Proof: c.args.Code}, true
	case c.Answer != nil:
		return confirm.Offer{Kind: confirm.Token, Proof: c.Answer.State, Elicited: true}, true
	case c.args.Token != "":
		return confirm.Offer{Kind: confirm.Token, Proof: c.args.Token}, true
	}
	return confirm.Offer{Kind: confirm.Fingerprint, Proof: c.args.Fingerprint}, c.args.Confirm && c.args.Fingerprint != ""
}

// redeem finds the approval behind the call's proof, if it brought one. It is spent later, by commit.
func (c *call) redeem(ctx context.Context) error {
	offer, offered := c.offer()
	if !offered {
		return nil
	}
	var refusal error
	err := c.session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) (err error) {
		c.approval, refusal, err = confirm.Redeem(ctx, tx, c.session.Vault.Keys, c.binding(), offer, c.now())
		if err != nil || refusal != nil || !offer.Elicited || c.Answer.Accepted {
			return err
		}
		refusal = fault.New(fault.ConfirmationInvalid, "the person did not approve it. Do not ask again unless they tell you to")
		return confirm.Close(ctx, tx, c.approval.ID, confirm.Cancelled)
	})
	c.entry.Approval = c.approval.ID
	if c.approval.State == confirm.Spent && c.approval.Operation == "" {
		refusal = fault.New(fault.ConfirmationInvalid, "that approval has been used. Call again without it for a new preview")
	}
	return errors.Join(err, refusal)
}

// needed is the strictest of what the tool, the plan and each effect ask for.
func (c *call) needed(d *draft) confirm.Kind {
	kind := confirm.Strictest(c.tool.Approval, d.Needs.Approval)
	for _, step := range d.Steps {
		kind = confirm.Strictest(kind, step.Effect.Needs().Approval)
	}
	if kind == confirm.Token && c.settings.StrictApproval {
		return confirm.Code
	}
	return kind
}

// approve returns a preview if the write still needs someone's yes, and nothing if it has it.
func (c *call) approve(ctx context.Context, d *draft) (*jsontree.Node, error) {
	kind := c.needed(d)
	switch {
	case c.preapproved, kind == confirm.None && c.approval.ID == "", kind == confirm.Flag && c.args.Confirm:
		return nil, nil
	case kind != confirm.None && !c.tool.Accepts(kind):
		return nil, fmt.Errorf("%s needs a %s, which its catalog entry does not declare", c.tool.Name, kind)
	}
	if kind == confirm.Bank && parsed(c.args.Own).Get("code") != nil {
		return nil, c.checkBankAttempts(ctx)
	}
	preview := c.preview(d)
	facts, err := c.facts(d, preview)
	if err != nil {
		return nil, err
	}
	if c.approval.ID == "" {
		return c.ask(ctx, d, kind, preview, facts)
	}
	if c.approval.Facts == facts && confirm.Strictest(kind, c.approval.Kind) == c.approval.Kind {
		return nil, nil
	}
	err = c.closeApproval(ctx, c.approval.ID, confirm.Cancelled)
	return nil, errors.Join(err, fault.New(fault.Stale, "things have changed since the preview that was approved. Call again without the proof, and have the new preview approved"))
}

func (c *call) closeApproval(ctx context.Context, id string, state confirm.State) error {
	return c.session.DB.Write(ctx, func(ctx context.Context, tx *database.Tx) error { return confirm.Close(ctx, tx, id, state) })
}

// checkBankAttempts stops guessing at a code that only the bank can check.
func (c *call) checkBankAttempts(ctx context.Context) error {
	var misses int
	_, err := c.session.DB.Get(ctx, &misses, `SELECT count(*) FROM operations JOIN steps ON steps.operation = id
		WHERE operations.commerce = ? AND operations.created > ? AND resource = ? AND state IN ('failed', 'unknown')`,
		c.commerce.Name, clock.At(c.now().Add(-24*time.Hour)), c.entry.Resource)
	if err == nil && misses >= confirm.MaxAttempts {
		err = fault.New(fault.ConfirmationInvalid, "the bank's code has been tried %d times. Finish or cancel this in the bank's portal", misses)
	}
	return err
}

// line describes one step of several.
func line(step tools.Step) lang.Text {
	if step.Who == "" {
		return step.Line
	}
	return lang.T("%s, %s", "%s, %s", step.Line, lang.Quote(lang.Clip(step.Who, 100)))
}

// preview adds to the handler's preview what the gate itself knows.
func (c *call) preview(d *draft) confirm.Preview {
	preview := d.Preview
	details := []confirm.Detail{confirm.Fact("Commerce", "Comercio", c.commerce.Name), confirm.Fact("Asked by", "Solicitado por", c.operator.Name)}
	if c.session.Sandbox != nil {
		details = append(details, confirm.Fact("Sandbox", "Entorno de prueba", lang.T("no real money moves", "no se mueve dinero real")))
	}
	if len(d.repeats) > 0 {
		earlier := d.repeats[0]
		preview.Summary = lang.T("REPEAT: %s", "REPETICIÓN: %s", preview.Summary)
		details = append(details, confirm.Fact("Warning", "Advertencia", lang.T("this repeats the operation %s of %s",
			"esto repite la operación %s del %s", earlier.Operation, c.caller().LocalTime(earlier.Created.Time()))))
	}
	if d.resumes != "" {
		preview.Summary = lang.T("Finish what was interrupted: %s", "Terminar lo que se interrumpió: %s", preview.Summary)
		if sums := d.Money(); len(sums) > 0 { // A text message shows only the summary, which has the whole write's total.
			preview.Summary = lang.T("%s. Only the remaining %s will move", "%s. Solo se moverá lo que falta: %s", preview.Summary, sums)
		}
		details = append(details, confirm.Fact("Already done in part", "Ya se hizo en parte", lang.T("by the operation %s; only the steps below will run",
			"con la operación %s; solo se harán los pasos de abajo", d.resumes)))
	}
	var steps []confirm.Detail
	if d.Batch || len(d.Steps) > 1 || d.resumes != "" {
		details = append(details, confirm.Fact("Total", "Total", d.Money().String()))
		for i, step := range d.Steps {
			steps = append(steps, confirm.Detail{Label: lang.Plain(i + 1), Value: line(step)})
		}
	}
	preview.Details = slices.Concat(details, preview.Details, steps)
	return preview
}

// facts digests everything that a yes rests on.
func (c *call) facts(d *draft, preview confirm.Preview) (string, error) {
	basis := []any{preview.In(lang.English), d.Facts}
	for _, row := range d.rows {
		basis = append(basis, row.Kind, row.Identity, row.Money)
	}
	text, err := json.Marshal(basis)
	return c.session.Vault.Keys.Digest("facts", string(text)), err
}

func (c *call) ownerIsCalling() bool {
	return c.operator.Role == operators.Owner || c.session.Sandbox != nil
}

func (c *call) courier(ctx context.Context) (confirm.Courier, error) {
	if c.session.Sandbox != nil {
		return confirm.Courier{Dialog: c.gate.Dialog}, nil
	}
	destinations, err := c.session.Destinations(ctx)
	return confirm.Courier{Destinations: destinations, Dialog: c.gate.Dialog}, err
}
