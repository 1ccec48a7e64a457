package sandbox

import (
	"errors"
	"slices"
	"strings"
	"time"
)

// transactionsTool has the arguments and fields that Tilopay's published skills spell out.
func transactionsTool() hostedTool {
	return hostedTool{
		name:      "tilopay_list_transactions",
		arguments: "!startDate !endDate status:all|approved|declined limit:integer",
		serve:     (*request).listHostedTransactions,
	}
}

// listHostedTransactions takes and gives times in UTC. It has no paging, and keeps the newest rows.
func (r *request) listHostedTransactions() (object, error) {
	start, startErr := time.Parse(time.DateTime, r.text("startDate"))
	end, endErr := time.Parse(time.DateTime, r.text("endDate"))
	if startErr != nil || endErr != nil {
		return nil, errors.New("startDate and endDate must be YYYY-MM-DD HH:mm:ss")
	}
	history := r.history()
	status := r.text("status")
	var rows []Row
	history.between(start, end, func(row Row) {
		if status != "approved" && status != "declined" || row.Approved() == (status == "approved") {
			rows = append(rows, row)
		}
	})
	slices.SortStableFunc(rows, func(a, b Row) int { return b.Date.Compare(a.Date) })
	limit := 20
	if hundredths, given := r.amount("limit"); given {
		limit = min(max(1, int(hundredths/100)), 500)
	}
	listed := []object{}
	for _, row := range rows[:min(limit, len(rows))] {
		listed = append(listed, r.hostedRow(history, row))
	}
	return object{"transactions": listed, "total": len(listed), "truncated": len(rows) > limit}, nil
}

func (r *request) hostedRow(h history, row Row) object {
	bit := func(set bool) int { return pick(set, 1, 0) }
	cardholder := ""
	if at := slices.IndexFunc(Customers(), func(c Customer) bool { return c.Email == row.Email }); at >= 0 {
		cardholder = strings.ToUpper(Customers()[at].Name())
	}
	disputed := slices.ContainsFunc(h.stored, func(other Row) bool {
		return other.Order == row.Order && other.Type == "Chargeback"
	})
	wire := object{
		"id": row.ID, "orderNumber": row.Number(), "amount": row.Amount.String(), "currency": row.Currency,
		"code": row.Code, "responseText": row.text(), "date": row.Date.UTC().Format(time.DateTime),
		"email": row.Email, "cardholder": cardholder, "capture": bit(!row.Hold), "test": bit(row.Test),
		"platform":    pick(strings.HasPrefix(row.Order, orderPrefix), "API", "TilopayLink"),
		"liquidation": bit(h.settles(row) && !weekOf(row).deposited().After(r.now)),
		"dispute":     bit(disputed),
	}
	d := row.Deductions()
	if r.now.Sub(row.Date) >= r.far.FeeLag {
		wire["commission"] = d.Commission
		wire["iva_commission"] = d.CommissionVAT
		wire["cost"] = d.Cost
		wire["iva_tilopay"] = d.CostVAT
		wire["retention_iva"] = d.WithheldVAT
		wire["rent"] = d.WithheldRent
	}
	return wire
}
