package relay

import (
	"cmp"
	"context"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/tilopay/hosted"
	"tilopay-mcp/tools"
)

// lookBackDays is how long a transfer of ours could still be the one that waits for approval.
const lookBackDays = 30

// sent is a transfer that was ordered here.
type sent struct {
	operator string
	ordered  clock.Stamp
	transfer
}

// sentHere finds the step that ordered a transfer, or returns nil.
func (r *request) sentHere(ctx context.Context, id string) (*sent, error) {
	steps, err := tools.History[transfer](r.Env, operations.StepFilter{Evidence: transferEvidence + id}).All(ctx)
	if len(steps) == 0 {
		return nil, err
	}
	return &sent{operator: steps[0].Operator, ordered: steps[0].Created, transfer: steps[0].Effect}, nil
}

// matches allows for a bank that takes cents answering in cents too.
func (s *sent) matches(shown money.Money) bool {
	inCents := s.Call.Pin.Arg(hosted.Cents) != nil && shown.Amount == s.Amount*100
	return shown.Amount == 0 || shown.Currency == s.Currency && (shown.Amount == s.Amount || inCents)
}

// complete fills in what the bank left out with what was ordered.
func (s *sent) complete(seen seenTransfer) seenTransfer {
	seen.Money = s.Money
	seen.Account = cmp.Or(seen.Account, s.IBAN)
	seen.Beneficiary = cmp.Or(seen.Beneficiary, s.Call.text(hosted.Beneficiary))
	return seen
}

// checkSecondPerson refuses the operator who sent a transfer, and returns it with whatever we know of it.
// The bank cannot: it sees one sign-in for all of this commerce's operators.
func (r *request) checkSecondPerson(ctx context.Context, waiting seenTransfer, approval string) (seenTransfer, error) {
	const remedy = "so someone else must decide: another operator, or a person in the bank's portal"
	ours, err := r.sentHere(ctx, cmp.Or(waiting.ID, approval))
	if err != nil {
		return waiting, err
	}
	// An approval's own id could be another transfer's by chance, so it counts only with the same amount.
	if ours != nil && ours.matches(waiting.Money) && (waiting.ID != "" || waiting.Amount > 0) {
		if ours.operator == r.Operator.Name {
			return waiting, fault.New(fault.Forbidden, "the operator %s sent this transfer, %s", ours.operator, remedy)
		}
		waiting.ID = cmp.Or(waiting.ID, approval)
		return ours.complete(waiting), nil
	}
	// No id ties it to a transfer of ours. That may only be because a reply was lost or misread, the bank changed
	// the id, or another commerce of the same business sent it. So this operator's steps count in every commerce.
	moved, err := r.Gate.MoneyMoved(ctx, r.Now.AddDate(0, 0, -lookBackDays))
	if err != nil {
		return waiting, err
	}
	confirmed := verdict{Action: confirming, Subject: cmp.Or(waiting.ID, approval)}.evidence()
	for _, step := range moved {
		if step.Evidence == confirmed || couldHaveSent(step, waiting.Money) {
			return waiting, fault.New(fault.Forbidden,
				"the operator %s sent or confirmed a transfer that could be this one, %s", r.Operator.Name, remedy)
		}
	}
	return waiting, nil
}

// couldHaveSent reports whether a step ordered a transfer of the sum that the bank shows, in units or in cents.
func couldHaveSent(step tools.StepRecord, shown money.Money) bool {
	if step.Kind != (transfer{}).Kind() {
		return false
	}
	sameAmount := shown.Amount == step.Money.Amount || shown.Amount == step.Money.Amount*100
	return shown.Amount == 0 || sameAmount && shown.Currency == step.Money.Currency
}
