package debt

import (
	"context"
	"slices"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/elsewhere"
	"tilopay-mcp/tools/merchant/paylink"
	"tilopay-mcp/tools/merchant/sale"
	"tilopay-mcp/tools/merchant/subscription"
)

// Twice is a debt that was recorded as paid elsewhere, and a card payment that followed.
type Twice struct {
	elsewhere.Payment
	Order string
}

// Certain is true of a charge, whose link names its payment. Other debts are matched by email, amount and date.
func (t Twice) Certain() bool { return KindOf(t.Debt) == Charge }

// watch is a record that a card payment could still repeat.
type watch struct {
	elsewhere.Payment
	// during is when a payment of the same amount is taken for this debt's. A charge has none.
	during clock.Span
}

func (w watch) isRepeatedBy(m *ledger.Movement, label sale.Label) bool {
	kind := KindOf(w.Debt)
	if kind == Charge {
		return label.Link != nil && label.Link.Number == w.Debt
	}
	if m.Email != w.Email || m.Money() != w.Money || !w.during.Contains(m.Date) {
		return false
	}
	if kind == Subscription {
		return !label.Ours
	}
	return mayPayGroupCharge(label)
}

// PaidTwice finds the card payments of a span, not refunded, that repeat a payment made elsewhere.
func PaidTwice(ctx context.Context, env *tools.Env, labels *sale.Labels, span clock.Span) ([]Twice, error) {
	watches, err := watchesIn(ctx, env, span)
	if len(watches) == 0 {
		return nil, err
	}
	watched := map[money.Money]bool{}
	for _, w := range watches {
		watched[w.Money] = true
	}
	var payments []*ledger.Movement
	returned := map[string]money.Amount{}
	_, err = env.Scan(ctx, span, func(m ledger.Movement) {
		if m.Kind.IsReturn() {
			returned[m.Order] += m.Amount
		}
		if !m.Kind.IsRevenue() || !watched[m.Money()] {
			return
		}
		label := labels.Of(&m)
		if slices.ContainsFunc(watches, func(w watch) bool { return w.isRepeatedBy(&m, label) }) {
			payments = append(payments, &m)
		}
	})
	if err != nil {
		return nil, err
	}
	payments = slices.DeleteFunc(payments, func(m *ledger.Movement) bool { return returned[m.Order] >= m.Amount })
	slices.SortFunc(payments, ledger.OldestFirst)
	var found []Twice
	for _, w := range watches {
		at := slices.IndexFunc(payments, func(m *ledger.Movement) bool { return w.isRepeatedBy(m, labels.Of(m)) })
		if at >= 0 {
			found = append(found, Twice{w.Payment, payments[at].Order})
			payments = slices.Delete(payments, at, at+1)
		}
	}
	return found, nil
}

// watchesIn lists the records that a payment in a span could repeat, oldest first.
func watchesIn(ctx context.Context, env *tools.Env, span clock.Span) ([]watch, error) {
	records, err := elsewhere.In(ctx, env, clock.Span{End: span.End})
	if len(records) == 0 {
		return nil, err
	}
	plans, err := subscription.Kept(ctx, env)
	if err != nil {
		return nil, err
	}
	links, err := paylink.ByOrder(ctx, env)
	if err != nil {
		return nil, err
	}
	paidByCard := map[string]bool{}
	for _, link := range links {
		paidByCard[link.Number] = true
	}
	var watches []watch
	for _, record := range records {
		if KindOf(record.Debt) == Charge {
			if paidByCard[record.Debt] {
				watches = append(watches, watch{Payment: record})
			}
			continue
		}
		recorded := record.Recorded.Time()
		during := clock.Span{Start: recorded.Add(-slack), End: recorded.Add(retryTime)}
		if next, err := clock.ParseDay(subscription.NextDue(plans, record.Debt), env.Tilopay.Zone); err == nil {
			during.End = next
		}
		if record.Email != "" && during.End.After(span.Start) {
			watches = append(watches, watch{record, during})
		}
	}
	return watches, nil
}
