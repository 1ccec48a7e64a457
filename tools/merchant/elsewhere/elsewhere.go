// Package elsewhere keeps the debts that were paid outside Tilopay: in cash, by SINPE or by transfer.
// They rest on an operator's word, and are never among Tilopay's sales.
package elsewhere

import (
	"context"
	"fmt"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
)

// Method is how a debt was paid.
type Method string

// The methods.
const (
	Cash     Method = "cash"
	SINPE    Method = "sinpe"
	Transfer Method = "transfer"
)

// Text names the method for a person.
func (m Method) Text() lang.Text {
	switch m {
	case Cash:
		return lang.T("Cash", "Efectivo")
	case SINPE:
		return lang.Plain("SINPE")
	}
	return lang.T("Bank transfer", "Transferencia bancaria")
}

// Payment is the record of one.
type Payment struct {
	// Debt is a charge's number, or the id of another kind of debt.
	Debt   string `json:"orderNumber" db:"debt"`
	Method Method `json:"paid_by" db:"method"`
	money.Money
	Name        string      `json:"name,omitempty" db:"name"`
	Email       string      `json:"email,omitempty" db:"email"`
	Phone       string      `json:"-" db:"phone"`
	Description string      `json:"description,omitempty" db:"description"`
	Operator    string      `json:"recorded_by" db:"operator"`
	Recorded    clock.Stamp `json:"recorded" db:"recorded"`
}

const selectPayments = `SELECT debt, method, amount, currency, name, email, phone, description, operator, recorded
	FROM paid_elsewhere`

// Get returns the payment of a debt, or nil.
func Get(ctx context.Context, env *tools.Env, debt string) (*Payment, error) {
	var payment Payment
	found, err := env.DB.Get(ctx, &payment, selectPayments+" WHERE debt = ?", debt)
	if !found {
		return nil, err
	}
	return &payment, nil
}

// In lists the payments recorded in a span, oldest first.
func In(ctx context.Context, env *tools.Env, span clock.Span) (payments []Payment, err error) {
	err = env.DB.Select(ctx, &payments, selectPayments+" WHERE recorded >= ? AND recorded < ? ORDER BY recorded, debt",
		clock.At(span.Start), clock.At(span.End))
	return payments, err
}

// Cleared returns the ids, among those with a prefix, of the debts that were paid elsewhere.
func Cleared(ctx context.Context, env *tools.Env, prefix string) (map[string]bool, error) {
	var ids []string
	err := env.DB.Select(ctx, &ids, "SELECT debt FROM paid_elsewhere WHERE debt LIKE ? || '%'", prefix)
	cleared := map[string]bool{}
	for _, id := range ids {
		cleared[id] = true
	}
	return cleared, err
}

// Marking is the Local effect of recording a payment or, with no Method, of taking the record back.
type Marking struct {
	Payment
	// Corrects is set if the debt has a record already.
	Corrects bool `json:"corrects,omitempty"`
}

// Gifts implements tools.Giver. Nothing shows that the money came, so clearing a debt counts as forgiving it.
func (m Marking) Gifts() []tools.Gift {
	if m.Method == "" || m.Corrects {
		return nil
	}
	what := lang.T("only if it was not really paid", "solo si en realidad no se pagó")
	return []tools.Gift{{What: what, Value: m.Money}}
}

// Step guards the marking against a retry.
func (m Marking) Step() tools.Step {
	step := tools.Step{
		Effect: m,
		Match:  tools.SameDay("paid elsewhere", m.Debt, m.Method),
		Locks:  []string{"debt " + m.Debt},
		Line: lang.T("Record %s as paid outside Tilopay (%s)",
			"Registrar %s como pagado fuera de Tilopay (%s)", m.Money, m.Method.Text()),
		Who: m.Name,
	}
	if m.Method == "" {
		step.Line = lang.T("Take back the record that %s was paid outside Tilopay",
			"Anular el registro de que %s se pagó fuera de Tilopay", m.Money)
	}
	return step
}

// Kind implements tools.Effect.
func (Marking) Kind() string { return "debt.paid_elsewhere" }

// Needs implements tools.Effect.
func (Marking) Needs() tools.Needs {
	return tools.Needs{Scope: operators.Operate, Approval: confirm.Token}
}

type marked struct {
	PaidBy Method `json:"paid_by"`
	sum    money.Money
}

// AuditSummary implements tools.Summarised.
func (m marked) AuditSummary() string { return fmt.Sprintf("paid_by=%s %s", m.PaidBy, m.sum) }

// Apply implements tools.Local.
func (m Marking) Apply(ctx context.Context, tx *tools.Tx) (any, error) {
	if m.Method == "" {
		return marked{"none", m.Money}, tx.Exec(ctx, "DELETE FROM paid_elsewhere WHERE debt = ?", m.Debt)
	}
	err := tx.Exec(ctx, "INSERT OR REPLACE INTO paid_elsewhere VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		tx.Commerce, m.Debt, m.Method, m.Amount, m.Currency, m.Name, m.Email, m.Phone,
		m.Description, m.Operator, m.Recorded)
	return marked{m.Method, m.Money}, err
}

// Stands implements tools.Perishable, so that a record which was taken back can be made again.
func (m Marking) Stands(ctx context.Context, env *tools.Env, _ tools.Receipt) (bool, error) {
	current, err := Get(ctx, env, m.Debt)
	if current == nil {
		return m.Method == "", err
	}
	return current.Method == m.Method, nil
}
