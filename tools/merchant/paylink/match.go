package paylink

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/parallel"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
)

const (
	day = 24 * time.Hour
	// undatedDays is how far back a payment without a date is looked for.
	undatedDays = 31

	unlisted = "the link shows a payment that Tilopay's transaction list does not have yet, " +
		"so it may be real or a test card. Look again in a few minutes"
	onlyHeld = "the amount is held on the card and has not been captured; tilopay_get_transaction shows the order"
)

// match settles payments against the transaction list, which alone tells a test card from money.
func match(ctx context.Context, env *tools.Env, states []State) {
	ctx, cancel := clock.WithTimeout(ctx, matchTime)
	defer cancel()
	wanted := map[string][]*Payment{} // By id.
	for _, state := range states {
		for i, payment := range state.Payments {
			if payment.Status == CannotTell && payment.ID != "" {
				wanted[payment.ID] = append(wanted[payment.ID], &state.Payments[i])
			}
		}
	}
	found, err := findRows(ctx, env, wanted)
	rows := slices.Collect(maps.Values(found))
	// Every row is settled even once ctx has ended, and each payment records its own failure.
	_ = parallel.Each(context.WithoutCancel(ctx), rows, func(_ context.Context, row tilopay.Row) error {
		for _, payment := range wanted[row.ID] {
			settle(ctx, env, payment, ledger.Classify(row))
		}
		return nil
	})
	for id, payments := range wanted {
		if _, listed := found[id]; listed {
			continue
		}
		for _, p := range payments {
			switch {
			case err != nil:
				p.Doubt = "the link shows a payment, but the transaction list that tells a test card " +
					"from money could not be read: " + err.Error()
			case !tilopay.Approved(p.Code) && p.Date != 0 && env.Now.Sub(p.Date.Time()) > day:
				// An attempt with no code that never reached the list was abandoned.
				p.Status = NotApproved
				p.Doubt = ""
			}
		}
	}
}

// findRows returns the wanted payments' rows by id. After an error it returns those found so far.
func findRows(ctx context.Context, env *tools.Env, wanted map[string][]*Payment) (map[string]tilopay.Row, error) {
	found := map[string]tilopay.Row{}
	for _, span := range slices.Backward(spansOf(wanted, env.Now)) {
		err := env.Ledger.Rows(ctx, span, func(row tilopay.Row) {
			if _, seen := found[row.ID]; !seen && wanted[row.ID] != nil {
				found[row.ID] = row
			}
		})
		if err != nil {
			return found, err
		}
	}
	return found, nil
}

// spansOf covers a day on either side of each payment, since its two dates may be in different zones.
// Spans that lie close together are joined, to share their requests.
func spansOf(wanted map[string][]*Payment, now time.Time) []clock.Span {
	var spans []clock.Span
	for _, payments := range wanted {
		date := payments[0].Date.Time()
		span := clock.Span{Start: date.Add(-day), End: date.Add(day)}
		if payments[0].Date == 0 {
			span = clock.Span{Start: now.Add(-undatedDays * day), End: now.Add(day)}
		}
		spans = append(spans, span)
	}
	slices.SortFunc(spans, func(a, b clock.Span) int { return a.Start.Compare(b.Start) })
	var joined []clock.Span
	for _, span := range spans {
		last := len(joined) - 1
		switch {
		case last < 0 || span.Start.Sub(joined[last].End) > 7*day:
			joined = append(joined, span)
		case span.End.After(joined[last].End):
			joined[last].End = span.End
		}
	}
	return joined
}

func settle(ctx context.Context, env *tools.Env, p *Payment, row ledger.Movement) {
	p.Order = row.Order
	p.Code = row.Code
	p.Email = cmp.Or(p.Email, row.Email)
	p.Doubt = ""
	if row.HasAmount && row.Currency != "" {
		p.Money = row.Money()
	}
	if !row.Date.IsZero() {
		p.Date = clock.At(row.Date)
	}
	switch {
	case !tilopay.Approved(row.Code):
		p.Status = NotApproved
	case row.Test:
		p.Status = TestCard
	case row.Kind == ledger.Other:
		p.Doubt = "the transaction list gives it a type that is not known; tilopay_get_transaction shows the order"
	case row.Kind != ledger.Hold:
		p.Status = Paid
	default:
		order, err := ledger.Get(ctx, env.Tilopay, row.OrderNumber)
		switch {
		case err != nil || order.Held() > 0:
			p.Doubt = onlyHeld
		case order.Paid():
			p.Status = Paid
			p.Amount = order.Captured()
		default:
			p.Status = NotApproved
		}
	}
	p.fresh = p.fresh || tilopay.Approved(row.Code)
}
