package payments

import (
	"context"
	"fmt"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/internal/tilopay/ledger"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/paylink"
)

// pageRecord is what is kept of a hosted page, since Tilopay's rows have no name or description.
type pageRecord struct {
	Order string `db:"order_number"`
	Hold  bool
	money.Money
	Name, Email, Phone, Description string
}

const selectPages = "SELECT order_number, hold, amount, currency, name, email, phone, description FROM pages "

// pageOf returns the zero record for an order that has no page of ours.
func pageOf(ctx context.Context, env *tools.Env, order string) (page pageRecord, err error) {
	_, err = env.DB.Get(ctx, &page, selectPages+"WHERE order_number = ?", order)
	return page, err
}

// pagesFor lists the customers of pages whose name has each word of this one.
func pagesFor(ctx context.Context, env *tools.Env, name string) (customers []person, err error) {
	err = env.DB.Select(ctx, &customers, `SELECT DISTINCT name, email FROM pages WHERE NOT EXISTS
		(SELECT 1 FROM json_each(?) WHERE NOT instr(' ' || folded_name || ' ', ' ' || value || ' '))`, database.Words(name))
	return customers, err
}

// withPages converts movements, giving each the record of its hosted page if it has one.
func withPages[T any](env *tools.Env, list tools.List[*ledger.Movement], convert func(*ledger.Movement, pageRecord) T) tools.List[T] {
	return tools.MapPage(list, func(ctx context.Context, movements []*ledger.Movement) ([]T, error) {
		converted := make([]T, len(movements))
		for i, m := range movements {
			page, err := pageOf(ctx, env, m.Order)
			if err != nil {
				return nil, err
			}
			converted[i] = convert(m, page)
		}
		return converted, nil
	})
}

// newPage is the effect of creating a hosted page.
type newPage struct {
	Page    pageRecord      `json:"page"`
	Billing tilopay.Billing `json:"billing"`
	Return  string          `json:"return"`
}

type createdPage struct {
	URL         string `json:"url,omitempty"`
	OrderNumber string `json:"orderNumber"`
	money.Money
	HoldOnly bool `json:"hold_only"`
}

type pageState struct {
	Paid     bool         `json:"paid"`
	Held     money.Amount `json:"held"`
	Attempts int          `json:"attempts"`
}

func (newPage) Kind() string { return "payment.page" }

func (newPage) Needs() tools.Needs { return tools.Needs{Scope: operators.Write} }

func (p newPage) receipt(url string) tools.Receipt {
	return tools.Receipt{Result: createdPage{url, p.Page.Order, p.Page.Money, p.Page.Hold}}
}

func (p newPage) Send(ctx context.Context, wire *tools.Wire) (tools.Receipt, error) {
	url, err := wire.API.CreatePage(ctx, tilopay.Page{OrderNumber: p.Page.Order, Money: p.Page.Money, Redirect: p.Return, Billing: p.Billing}, p.Page.Hold)
	if err == nil {
		_ = paylink.Vouch(ctx, wire.Env, url) // Failing that, sharing the page merely needs a token.
	}
	return p.receipt(url), err
}

// Observe can settle a lost reply without seeing anything. A page is reached
// only by its address, so one whose address never arrived cannot be paid.
func (p newPage) Observe(ctx context.Context, env *tools.Env, probe tools.Probe) (tools.Observation, error) {
	order, err := ledger.Find(ctx, env.Tilopay, p.Page.Order)
	if err != nil {
		return tools.Observation{}, err
	}
	state := pageState{order.Paid(), order.Held(), len(order.Movements)}
	seen := tools.Observation{State: state, Summary: fmt.Sprintf("paid=%t held=%s", state.Paid, state.Held)}
	if probe.Sent == nil {
		seen.Failed = fault.New(fault.ProviderError, "Tilopay may have made a page, but its address never arrived, so no one can open or pay it. It is safe to call again")
	}
	return seen, nil
}

func (p newPage) Record(ctx context.Context, tx *tools.Tx, _ tools.Receipt) error {
	page := p.Page
	return tx.Exec(ctx, "INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		tx.Commerce, page.Order, page.Hold, page.Amount, page.Currency, page.Name, page.Email, page.Phone, page.Description, clock.At(tx.Now), lang.Fold(page.Name))
}

// Stands while the page can still be paid.
func (p newPage) Stands(ctx context.Context, env *tools.Env, _ tools.Receipt) (bool, error) {
	order, err := ledger.Find(ctx, env.Tilopay, p.Page.Order)
	return len(order.Payments()) == 0, err
}
