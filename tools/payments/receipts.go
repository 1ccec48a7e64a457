package payments

import (
	"context"

	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/paylink"
)

type receipt struct {
	// Order is a charge's own number if it paid one, and FiledAs is then Tilopay's.
	Order   string `json:"order_number"`
	FiledAs string `json:"filed_as,omitempty"`
	money.Money
	LocalDate string `json:"local_date"`
	Name      string `json:"name,omitempty"`
	Email     string `json:"email,omitempty"`
	// Refunded covers only the period.
	Refunded    money.Amount `json:"refunded_in_period,omitempty"`
	Description string       `json:"description,omitempty"`
	Auth        string       `json:"auth,omitempty"`
	Last4       string       `json:"last4,omitempty"`
	ID          string       `json:"id"`
	Test        bool         `json:"test,omitempty"`
}

type receiptList struct {
	// Totals is before refunds, and never counts a test card.
	Totals   money.Totals        `json:"totals"`
	Note     string              `json:"note,omitempty"`
	Receipts tools.List[receipt] `json:"receipts"`
	TestRows int                 `json:"test_rows_excluded"`
}

func listReceipts(ctx context.Context, env *tools.Env, args listReceiptsArgs) (receiptList, error) {
	result, later := receiptList{Totals: money.Totals{}}, sequels{}
	isPaid := func(m ledger.Movement) bool { return m.Kind.IsRevenue() && fits(args.Email, m.Email) }
	list, testRows, err := selection{keep: isPaid, compare: ledger.NewestFirst, tally: func(m ledger.Movement) {
		if m.Kind.IsReturn() {
			later.note(m)
		} else if isPaid(m) && !m.Test {
			result.Totals.Add(m.Money())
		}
	}}.list(ctx, env)
	if err != nil {
		return result, err
	}
	result.TestRows = testRows
	result.Note, err = learnCharges(ctx, env)
	result.Receipts = tools.MapPage(withPages(env, list, func(m *ledger.Movement, page pageRecord) receipt {
		return receipt{
			Order: m.Order, Money: m.Money(), LocalDate: env.LocalTime(m.Date), Name: page.Name, Email: m.Email, Refunded: later.refunded(*m),
			Description: page.Description, Auth: m.Auth, Last4: m.Last, ID: m.ID, Test: m.Test,
		}
	}), func(ctx context.Context, page []receipt) ([]receipt, error) { return page, nameCharges(ctx, env, page) })
	return result, err
}

// nameCharges gives the receipts of charges the number that tilopay_create_charge returned, which is what an agent looks for.
func nameCharges(ctx context.Context, env *tools.Env, receipts []receipt) error {
	orders := make([]string, len(receipts))
	for i, r := range receipts {
		orders[i] = r.Order
	}
	charges, err := paylink.PaidBy(ctx, env, orders)
	for i := range receipts {
		if charge, paid := charges[orders[i]]; paid && !receipts[i].Test {
			r := &receipts[i]
			r.Order, r.FiledAs, r.Name, r.Description = charge.Number, r.Order, charge.Client, charge.Description
		}
	}
	return err
}
