package operations

import (
	"context"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/state/database"
)

// Outlay is what a step cost without moving money: a gift, or an email to a customer.
type Outlay struct {
	Operation string
	N         int
	Operator  string
	Created   clock.Stamp
	// OnWord means that only the agent's word approved it.
	OnWord bool `db:"on_word"`
	Emails int
	// Money is a gift's value.
	money.Money
	// Priced is a keyed digest of the thing whose price was cut, and Was its price before.
	Priced string
	Was    money.Amount
}

// InsertOutlay records an outlay of a step that has been inserted.
func InsertOutlay(ctx context.Context, tx *database.Tx, outlay Outlay) error {
	return tx.Insert(ctx, `INSERT INTO outlays
		VALUES (:operation, :n, :operator, :created, :on_word, :emails, :amount, :currency, :priced, :was)`, outlay)
}

// fromStanding selects the outlays whose steps happened, or may have.
const fromStanding = ` FROM outlays CROSS JOIN steps USING (operation, n) WHERE state NOT IN ('failed', 'unsent') AND `

// Spent sums outlays.
type Spent struct {
	Gifts  money.Totals
	Emails int
}

// Given sums the gifts that an operator has made since a time, however they were approved.
func Given(ctx context.Context, db database.Reader, operator string, since time.Time) (money.Totals, error) {
	all, err := spent(ctx, db, operator, since, false)
	return all.Gifts, err
}

// SpentOnWord sums an operator's outlays since a time that only the agent's word approved.
func SpentOnWord(ctx context.Context, db database.Reader, operator string, since time.Time) (Spent, error) {
	return spent(ctx, db, operator, since, true)
}

func spent(ctx context.Context, db database.Reader, operator string, since time.Time, onlyOnWord bool) (Spent, error) {
	var sums []Outlay
	err := db.Select(ctx, &sums, `SELECT sum(emails) AS emails, sum(outlays.amount) AS amount, outlays.currency`+
		fromStanding+`outlays.operator = ? AND outlays.created >= ? AND (on_word OR NOT ?) GROUP BY outlays.currency`,
		operator, clock.At(since), onlyOnWord)
	all := Spent{Gifts: money.Totals{}}
	for _, sum := range sums {
		all.Emails += sum.Emails
		if sum.Amount > 0 {
			all.Gifts.Add(sum.Money)
		}
	}
	return all, err
}

// PriceBeforeCuts is the highest price that a thing had before the cuts made since a time on an agent's word,
// by any operator. A cut that the owner approved starts the count again. It is zero if there was none.
func PriceBeforeCuts(ctx context.Context, db database.Reader, priced string, since time.Time) (money.Amount, error) {
	var cuts []Outlay
	err := db.Select(ctx, &cuts, `SELECT on_word, was`+fromStanding+
		`priced = ? AND priced <> '' AND outlays.created >= ? ORDER BY outlays.rowid DESC`, priced, clock.At(since))
	var highest money.Amount
	for _, cut := range cuts {
		if !cut.OnWord {
			break
		}
		highest = max(highest, cut.Was)
	}
	return highest, err
}
