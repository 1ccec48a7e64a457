package debt

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/state/operations"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/addressbook"
	"tilopay-mcp/tools/merchant/elsewhere"
	"tilopay-mcp/tools/merchant/paylink"
	"tilopay-mcp/tools/merchant/sale"
	"tilopay-mcp/tools/merchant/wallet"
)

// groupPrefix starts the id of a failed group charge.
const groupPrefix = "GRP-"

const (
	day = 24 * time.Hour
	// groupMemory is how long a failed group charge counts as a debt.
	groupMemory = 90 * day
	// verdictTime is how long after Tilopay accepts a charge a decline is taken to be its answer.
	verdictTime = 2 * day
	// retryTime is how long the same amount from the same customer is taken for the same debt. Next month's is not.
	retryTime = 20 * day
	// slack allows for Tilopay's clock, and for its whole seconds.
	slack = time.Minute
)

// account is one customer's business in one amount.
type account struct {
	email string
	money.Money
}

// attempt is one try at charging an affiliate.
type attempt struct {
	wallet.AffiliateCharge
	due time.Time
	// declined is set if the bank's no came with the charge. It may also show only later, in the ledger.
	declined bool
}

func (a attempt) account() account { return account{a.Email, a.Charge.Money} }

// activity is what else has happened on an account.
type activity struct {
	declines []time.Time
	// settlements are payments, and charges made to collect the amount by link. Each clears one failure.
	settlements []time.Time
}

// failedGroupCharges lists the charges on enrolled cards that the bank declined and that nothing has made good.
func failedGroupCharges(ctx context.Context, env *tools.Env, wanted func(email string) bool) ([]Debt, error) {
	attempts, err := groupAttempts(ctx, env)
	if err != nil {
		return nil, err
	}
	attempts = slices.DeleteFunc(attempts, func(a attempt) bool { return !wanted(a.Email) })
	if len(attempts) == 0 {
		return nil, nil
	}
	activities, err := activitiesOf(ctx, env, attempts)
	if err != nil {
		return nil, err
	}
	paidElsewhere, err := elsewhere.Cleared(ctx, env, groupPrefix)
	if err != nil {
		return nil, err
	}
	var debts []Debt
	for _, a := range unpaid(attempts, activities) {
		id := groupPrefix + a.Reference
		if paidElsewhere[id] {
			continue
		}
		debts = append(debts, Debt{
			Kind:        GroupCharge,
			ID:          id,
			Money:       &a.Charge.Money,
			Description: a.Reason,
			Since:       env.LocalDate(a.due),
			Customer:    addressbook.Contact{Name: a.Name, Email: a.Email},
		})
	}
	return debts, nil
}

// unpaid picks, from attempts that are oldest first, the first failure of each debt that is still open.
func unpaid(attempts []attempt, activities map[account]*activity) (open []attempt) {
	// retriesUntil is when a failure stops being a retry of the last, by affiliate and amount.
	retriesUntil := map[tilopay.AffiliateCharge]time.Time{}
	for _, a := range attempts {
		seen := activities[a.account()]
		key := tilopay.AffiliateCharge{ID: a.Charge.ID, Money: a.Charge.Money}
		failed := a.declined || slices.ContainsFunc(seen.declines, a.within(verdictTime))
		if !failed || a.due.Before(retriesUntil[key]) {
			continue
		}
		at := slices.IndexFunc(seen.settlements, a.within(retryTime))
		if at < 0 {
			open = append(open, a)
			retriesUntil[key] = a.due.Add(retryTime)
			continue
		}
		retriesUntil[key] = seen.settlements[at].Add(slack)
		seen.settlements = slices.Delete(seen.settlements, at, at+1)
	}
	return open
}

// within returns a test for the moments that follow the attempt by no more than a duration.
func (a attempt) within(d time.Duration) func(time.Time) bool {
	return clock.Span{Start: a.due.Add(-slack), End: a.due.Add(d)}.Contains
}

// groupAttempts lists, oldest first, the recent charges that reached the bank and have fallen due.
func groupAttempts(ctx context.Context, env *tools.Env) ([]attempt, error) {
	oldest := env.Now.Add(-groupMemory)
	steps, err := tools.History[wallet.AffiliateCharge](env, operations.StepFilter{Since: clock.At(oldest)}).All(ctx)
	if err != nil {
		return nil, err
	}
	var attempts []attempt
	for _, step := range slices.Backward(steps) {
		a := attempt{AffiliateCharge: step.Effect, due: step.Created.Time()}
		a.declined = step.Failure != nil && step.Failure.Code == fault.Declined
		if date, err := clock.ParseDay(a.Charge.Date, env.Settings.Zone); err == nil {
			a.due = date
		}
		reached := a.declined || step.State == operations.Done
		if reached && a.Action == wallet.Capture && !a.due.After(env.Now) {
			attempts = append(attempts, a)
		}
	}
	slices.SortStableFunc(attempts, func(a, b attempt) int { return a.due.Compare(b.due) })
	return attempts, nameAffiliates(ctx, env, attempts)
}

// nameAffiliates asks Tilopay whose the declined charges are, where their steps do not say.
func nameAffiliates(ctx context.Context, env *tools.Env, attempts []attempt) error {
	unnamed := func(a attempt) bool { return a.declined && a.Email == "" && a.Name == "" }
	if !slices.ContainsFunc(attempts, unnamed) {
		return nil
	}
	list, err := env.Tilopay.Affiliates(ctx, "")
	emails := map[string]string{}
	for _, affiliate := range list.Items {
		emails[affiliate.ID] = affiliate.Email
	}
	for i, a := range attempts {
		attempts[i].Email = cmp.Or(a.Email, emails[a.Charge.ID])
	}
	return err
}

// mayPayGroupCharge is false for a link's payment and for a renewal, which each clear a debt of their own.
func mayPayGroupCharge(label sale.Label) bool { return label.Link == nil && !label.Guessed }

// activitiesOf reads the ledger and the charges since the first attempt.
func activitiesOf(ctx context.Context, env *tools.Env, attempts []attempt) (map[account]*activity, error) {
	activities := map[account]*activity{}
	for _, a := range attempts {
		activities[a.account()] = new(activity)
	}
	labels, err := sale.Known(ctx, env)
	if err != nil {
		return nil, err
	}
	span := clock.Span{Start: attempts[0].due.Add(-slack), End: env.Now.Add(day)}
	_, err = env.Scan(ctx, span, func(m ledger.Movement) {
		seen := activities[account{m.Email, m.Money()}]
		if seen == nil || m.Email == "" || !mayPayGroupCharge(labels.Of(&m)) {
			return
		}
		if m.Kind == ledger.Decline {
			seen.declines = append(seen.declines, m.Date)
		} else if m.Kind.IsRevenue() {
			seen.settlements = append(seen.settlements, m.Date)
		}
	})
	if err != nil {
		return nil, err
	}
	charges, err := paylink.Find(ctx, env, paylink.Filter{Charges: true, Since: clock.At(span.Start)})
	for _, charge := range charges {
		if seen := activities[account{charge.Email, charge.Money}]; seen != nil && charge.Email != "" {
			seen.settlements = append(seen.settlements, charge.Created.Time())
		}
	}
	for _, seen := range activities {
		slices.SortFunc(seen.settlements, time.Time.Compare)
	}
	return activities, err
}
