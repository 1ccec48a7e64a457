package tilopay

import (
	"context"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/money"
)

// Collection is one request to charge affiliates.
type Collection struct {
	Code   string `json:"code,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Rest holds the fields that were not understood.
	Rest *jsontree.Node `json:"-"`
}

// Mentions reports whether any of the collection's texts holds mark.
func (c Collection) Mentions(mark string) bool {
	found := strings.Contains(c.Reason, mark)
	if c.Rest != nil {
		c.Rest.Walk(func(node *jsontree.Node) { found = found || strings.Contains(node.Text, mark) })
	}
	return found
}

// Collections lists the collections.
func (r *Reader) Collections(ctx context.Context) (CollectList[Collection], error) {
	reply, err := r.Read(ctx, CollectBatches, struct{}{})
	if err != nil {
		return CollectList[Collection]{}, err
	}
	return collectList(reply, func(row *collectRow) Collection {
		collection := Collection{
			Code:   row.text("code", "massivecode", "codigo"),
			Reason: row.text("reason", "description", "motivo"),
		}
		collection.Rest = row.rest()
		return collection
	}, "massive", "massives", "collections", "cobros")
}

// ChargeOutcome is what became of one charge of a collection.
type ChargeOutcome string

// The outcomes.
const (
	ChargeApproved ChargeOutcome = "approved"
	ChargeDeclined ChargeOutcome = "declined"
	ChargePending  ChargeOutcome = "pending"
	// ChargeInTestMode is an approval that moved no real money.
	ChargeInTestMode ChargeOutcome = "test_mode"
	// ChargeUnclear is a row that does not say in a way that this program can read.
	ChargeUnclear ChargeOutcome = "unclear"
)

// Collected is one charge of a collection.
type Collected struct {
	Outcome     ChargeOutcome `json:"outcome"`
	AffiliateID string        `json:"affiliate_id,omitempty"`
	Email       string        `json:"email,omitempty"`
	Amount      *money.Amount `json:"amount,omitempty"`
	Currency    string        `json:"currency,omitempty"`
	OrderNumber string        `json:"orderNumber,omitempty"`
	// Code is the bank's result code.
	Code string `json:"code,omitempty"`
	// Test marks a charge that moved no real money.
	Test bool           `json:"test,omitempty"`
	Rest *jsontree.Node `json:"-"`
}

// Collection lists the charges of one collection.
func (r *Reader) Collection(ctx context.Context, code string) (CollectList[Collected], error) {
	reply, err := r.Read(ctx, CollectBatch, struct {
		Code string `json:"code"`
	}{code})
	if err != nil {
		return CollectList[Collected]{}, err
	}
	return collectList(reply, func(row *collectRow) Collected {
		charge := Collected{
			AffiliateID: row.text("affiliateid", "idaffiliate", "userid"),
			Email:       strings.ToLower(row.text("email", "correo")),
			Amount:      row.amount("amount", "monto"),
			Currency:    row.currency(),
			OrderNumber: row.text("ordernumber", "order"),
			Code:        row.text("responsecode", "code"),
			Test:        startsWithAny(row.node.Member("environment", "test").Scalar(), "test", "true", "1"),
		}
		if charge.Code == code { // The collection's own code, repeated on its rows.
			charge.Code = ""
		}
		charge.Outcome = chargeOutcome(charge.Code, row.node.Member("status", "estado").Scalar())
		charge.Rest = row.rest()
		if charge.Test && charge.Outcome == ChargeApproved {
			charge.Outcome = ChargeInTestMode
		}
		return charge
	}, "detail", "details", "payments", "charges", "users", "massive")
}

// chargeOutcome trusts only signs that agree. A numeric status could mean anything, and is not one.
func chargeOutcome(code, status string) ChargeOutcome {
	signs := []ChargeOutcome{}
	add := func(outcome ChargeOutcome, present bool) {
		if present {
			signs = append(signs, outcome)
		}
	}
	add(ChargeApproved, code == "1" || startsWithAny(status, "approved", "aprobad", "paid", "pagad"))
	add(ChargeDeclined, Rejected(code) || startsWithAny(status, "declin", "reject", "rechaz", "deneg"))
	add(ChargePending,
		startsWithAny(status, "pend", "schedul", "program", "queue", "retry", "reintent", "processing", "procesando"))
	if len(signs) != 1 {
		return ChargeUnclear
	}
	return signs[0]
}

// AffiliateCharge is a charge on one affiliate's card.
type AffiliateCharge struct {
	ID string `json:"id"`
	money.Money
	// Date is YYYY-MM-DD, or empty for now.
	Date string `json:"date"`
}

// ChargeAffiliate makes a collection of one charge, and returns its code if Tilopay
// gives one. Nothing guards against a repeat. Groups are never sent, since what
// Tilopay would charge their members cannot be known beforehand.
func (w *Writer) ChargeAffiliate(
	ctx context.Context, charge AffiliateCharge, reason string, holdOnly bool,
) (string, error) {
	reply, err := w.acknowledge(ctx, CollectCharge, struct {
		Capture *jsontree.Node    `json:"capture"`
		Reason  string            `json:"reason"`
		Users   []AffiliateCharge `json:"users"`
		Groups  []AffiliateCharge `json:"groups"`
	}{numeric(captureFlag(holdOnly)), reason, []AffiliateCharge{charge}, []AffiliateCharge{}})
	code := reply.nested("code")
	if slices.Contains([]string{"1", "200", "201"}, code) { // A status, under the same name.
		code = ""
	}
	return code, err
}
