package sandbox

import (
	"errors"
	"slices"
	"strconv"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/money"
)

func settlementTools() []hostedTool {
	return []hostedTool{
		{name: "tilopay_settlement_balance", serve: (*request).settlementBalance},
		{name: "tilopay_settlements_list", arguments: pagingArguments, serve: (*request).listSettlements},
		{
			name:      "tilopay_settlement_transactions",
			arguments: "!settlement_id:integer" + pagingArguments,
			serve:     (*request).settlementTransactions,
		},
		{name: "tilopay_billing_list", arguments: pagingArguments, serve: (*request).listInvoices},
	}
}

// payout is one week's money in one currency. The week starts on Monday, and is deposited on the Tuesday after it.
type payout struct {
	monday   time.Time
	account  bankAccount
	subtotal money.Amount
	Deductions
}

// weekOf is the empty payout of a row's week.
func weekOf(row Row) payout {
	midnight := clock.StartOfDay(row.Date, zone)
	return payout{monday: midnight.AddDate(0, 0, -(int(midnight.Weekday())+6)%7)}
}

func (p payout) deposited() time.Time { return p.monday.AddDate(0, 0, 8) }

func (p payout) id() int {
	id, _ := strconv.Atoi(p.monday.Format(orderDay) + strconv.Itoa(p.account.serial)) // It is all digits.
	return id
}

func (p payout) transferVAT() money.Amount { return p.account.depositFee.Scale(13, 100) }

func (p payout) total() money.Amount {
	return p.subtotal - p.Total() - p.account.depositFee - p.transferVAT()
}

func (p *payout) add(row Row) {
	p.subtotal += pick(row.Prefix == RefundPrefix || row.Prefix == ReversalPrefix, -row.Amount, row.Amount)
	d := row.Deductions()
	p.Deductions = Deductions{
		p.Commission + d.Commission, p.CommissionVAT + d.CommissionVAT, p.Cost + d.Cost, p.CostVAT + d.CostVAT,
		p.WithheldVAT + d.WithheldVAT, p.WithheldRent + d.WithheldRent,
	}
}

func (p payout) wire() object {
	return object{
		"id":             p.id(),
		"currency":       p.account.currency,
		"date_to_report": p.deposited().Format(time.DateOnly),
		"iban":           "CR****" + p.account.iban[18:],
		"period":         p.monday.Format(time.DateOnly) + " - " + p.monday.AddDate(0, 0, 6).Format(time.DateOnly),
		"subtotal":       p.subtotal,
		"commission":     p.Commission,
		"iva_commission": p.CommissionVAT,
		"retention":      p.WithheldRent,
		"retention_iva":  p.WithheldVAT,
		"cost":           p.Cost,
		"iva_tilopay":    p.CostVAT,
		"transfer":       p.account.depositFee,
		"transfer_iva":   p.transferVAT(),
		"total":          p.total(),
	}
}

// payouts works the weeks out from the transactions, so that the two always agree. The newest come first.
func (r *request) payouts() (made, due []payout) {
	weeks := map[payout]*payout{}
	r.history().settled(time.Time{}, r.now, func(row Row, empty payout) {
		if weeks[empty] == nil {
			weeks[empty] = new(empty)
		}
		weeks[empty].add(row)
	})
	for _, week := range weeks {
		if week.deposited().After(r.now) {
			due = append(due, *week)
		} else {
			made = append(made, *week)
		}
	}
	newestFirst := func(a, b payout) int { return b.id() - a.id() }
	slices.SortFunc(made, newestFirst)
	slices.SortFunc(due, newestFirst)
	return made, due
}

// settled visits the movements of real money from start to end, each with the empty payout that it belongs in.
func (h history) settled(start, end time.Time, visit func(Row, payout)) {
	accounts := bankAccounts()
	h.between(start, end, func(row Row) {
		account := slices.IndexFunc(accounts, func(a bankAccount) bool { return a.currency == row.Currency })
		if account < 0 || !h.settles(row) {
			return
		}
		week := weekOf(row)
		week.account = accounts[account]
		visit(row, week)
	})
}

// settles reports whether a movement moved real money. Releasing a hold moves none.
func (h history) settles(row Row) bool {
	if !row.Approved() || row.Test || row.Hold {
		return false
	}
	return row.Prefix != ReversalPrefix || slices.ContainsFunc(h.order(row.Order), func(other Row) bool {
		return other.Approved() && (other.Prefix == CapturePrefix || other.Prefix == "" && !other.Hold)
	})
}

func (r *request) settlementBalance() (object, error) {
	_, due := r.payouts()
	balances := []object{}
	for _, week := range slices.Backward(due) {
		balance := week.wire()
		balance["next_deposit"] = balance["date_to_report"]
		delete(balance, "date_to_report")
		delete(balance, "id")
		balances = append(balances, balance)
	}
	return object{"frequency": "weekly", "balances": balances}, nil
}

func (r *request) listSettlements() (object, error) {
	made, _ := r.payouts()
	var rows []object
	for _, week := range made {
		rows = append(rows, week.wire())
	}
	return hostedPage(r, "settlements", rows), nil
}

func (r *request) settlementTransactions() (object, error) {
	id := r.text("settlement_id")
	monday, _ := time.ParseInLocation(orderDay, id[:min(len(id), len(orderDay))], zone) // Any other id finds no week.
	var settled []Row
	r.history().settled(monday, monday.AddDate(0, 0, 7), func(row Row, week payout) {
		if strconv.Itoa(week.id()) == id && !week.deposited().After(r.now) {
			settled = append(settled, row)
		}
	})
	if len(settled) == 0 {
		return nil, errors.New("settlement not found")
	}
	var rows []object
	for _, row := range settled {
		d := row.Deductions()
		rows = append(rows, object{
			"id": row.ID, "orderNumber": row.Number(), "code": row.Code, "amount": row.Amount, "currency": row.Currency,
			"date":           row.Date.UTC().Format(time.DateTime),
			"capture":        1,
			"test":           0,
			"liquidation":    1,
			"commission":     d.Commission,
			"iva_commission": d.CommissionVAT,
			"rent":           d.WithheldRent,
			"retention_iva":  d.WithheldVAT,
			"cost":           d.Cost,
			"iva_tilopay":    d.CostVAT,
		})
	}
	return hostedPage(r, "transactions", rows), nil
}

// listInvoices bills each deposit's fees. Withholdings are taxes, and are not billed.
func (r *request) listInvoices() (object, error) {
	made, _ := r.payouts()
	var rows []object
	for _, week := range made {
		fees := week.Commission + week.Cost + week.account.depositFee
		vat := week.CommissionVAT + week.CostVAT + week.transferVAT()
		rows = append(rows, object{
			"number":        "FE-" + strconv.Itoa(week.id()),
			"settlement_id": week.id(),
			"date":          week.deposited().Format(time.DateOnly),
			"currency":      week.account.currency, "subtotal": fees, "iva": vat, "total": fees + vat,
		})
	}
	return hostedPage(r, "invoices", rows), nil
}
