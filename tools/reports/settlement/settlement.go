// Package settlement reads Tilopay's deposits from the hosted server, and checks their arithmetic.
// The field names are those of Tilopay's published skills. Whatever is missing stays unknown, never zero.
package settlement

import (
	"strings"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/internal/tilopay/hosted"
	"tilopay-mcp/internal/tilopay/ledger"
)

// Settlement is one deposit.
type Settlement struct {
	ID string
	// Currency is empty if neither the settlement nor its transactions name one.
	Currency string
	// Date is the day of the deposit, and Period the days whose sales it covers. Each is zero if it cannot be read.
	Date   time.Time
	Period clock.Span

	Subtotal, Total money.Amount
	// Fees are the deductions from its transactions, and Transfer and TransferVAT the cost of the deposit itself.
	Fees                  tilopay.Fees
	Transfer, TransferVAT money.Amount
	// Missing names the figures above that Tilopay did not give.
	Missing []string

	// Transactions are classified as the ledger's are, each on its own.
	Transactions []ledger.Movement
	// Detailed is false if Transactions may not be all of them. Tilopay is known to give none for some settlements.
	Detailed bool
}

// tolerance is the rounding that Tilopay allows itself.
const tolerance money.Amount = 1

// Expected is the total by Tilopay's formula: the subtotal less all eight deductions. It can be negative.
func (s Settlement) Expected() money.Amount {
	return s.Subtotal - s.Fees.Total() - s.Transfer - s.TransferVAT
}

// Verdict is the outcome of checking a settlement against the formula.
type Verdict string

// The verdicts.
const (
	Agrees    Verdict = "agrees"
	Differs   Verdict = "differs"
	Unchecked Verdict = "unchecked"
)

// Check compares Total with Expected, and returns the first less the second. With a figure missing, it cannot.
func (s Settlement) Check() (Verdict, money.Amount) {
	switch difference := s.Total - s.Expected(); {
	case len(s.Missing) > 0:
		return Unchecked, 0
	case difference < -tolerance || difference > tolerance:
		return Differs, difference
	default:
		return Agrees, difference
	}
}

// figures reads amounts from a record, and notes those that it lacks.
type figures struct {
	record  *jsontree.Node
	missing []string
}

func (f *figures) read(names ...string) money.Amount {
	amount, ok := money.Read(f.record.Field(names...))
	if !ok {
		f.missing = append(f.missing, names[0])
	}
	return amount
}

func (f *figures) fees() tilopay.Fees {
	return tilopay.Fees{
		Commission:    f.read("commission"),
		CommissionVAT: f.read("iva_commission"),
		WithheldRent:  f.read("retention", "rent", "retention_rent"),
		WithheldVAT:   f.read("retention_iva"), Cost: f.read("cost"), CostVAT: f.read("iva_tilopay", "cost_iva"),
	}
}

func readSettlement(record *jsontree.Node, zone *time.Location) Settlement {
	f := figures{record: record}
	s := Settlement{
		ID: record.Field("id", "settlement_id"), Currency: hosted.Currency(record),
		Subtotal:    f.read("subtotal"),
		Fees:        f.fees(),
		Transfer:    f.read("transfer"),
		TransferVAT: f.read("transfer_iva"),
		Total:       f.read("total"),
	}
	s.Missing = f.missing
	if deposited := daysIn(record.Find("date_to_report", "deposit_date", "date"), zone); len(deposited) > 0 {
		s.Date = deposited[0]
	}
	if covered := daysIn(record.Find("period"), zone); len(covered) > 0 && !covered[len(covered)-1].Before(covered[0]) {
		s.Period = clock.Span{Start: covered[0], End: clock.AddDays(covered[len(covered)-1], 1)}
	}
	return s
}

// daysIn finds the dates written YYYY-MM-DD in a value of any shape.
func daysIn(value *jsontree.Node, zone *time.Location) (days []time.Time) {
	if value == nil {
		return nil
	}
	const width = len(time.DateOnly)
	text := string(value.Bytes())
	for i := 0; i+width <= len(text); i++ {
		if text[i+4] != '-' {
			continue
		}
		if day, err := clock.ParseDay(text[i:i+width], zone); err == nil {
			days = append(days, day)
			i = i + width - 1
		}
	}
	return days
}

// readTransaction reads one of the hosted server's rows, whose dates are in UTC.
func readTransaction(record *jsontree.Node) keptRow {
	row := keptRow{
		ID:       record.Field("transaction_id", "id"),
		Number:   record.Field("orderNumber"),
		Currency: hosted.Currency(record),
		Code:     record.Field("code", "responseCode"),
		Email:    record.Field("email"),
		Date:     tilopay.ParseTime(record.Field("date", "created_at"), time.UTC),
		Amount:   amountIn(record, "amount"),
		Held:     record.Field("capture") == "0",
		Test:     record.Field("test") == "1",
	}
	f := figures{record: record}
	fees := f.fees()
	if len(f.missing) == 0 {
		row.Fees = &fees
	}
	if row.Code == "" { // Only what was approved is settled.
		row.Code = "1"
		prefix, _, _ := strings.Cut(row.Number, "-")
		if prefix == "R" || prefix == "Re" || prefix == "C" {
			row.Code = "1101"
		}
	}
	return row
}

// amountIn is nil if the record has no amount under any of the names.
func amountIn(record *jsontree.Node, names ...string) *money.Amount {
	amount, ok := money.Read(record.Field(names...))
	if !ok {
		return nil
	}
	return &amount
}
