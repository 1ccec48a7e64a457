package hosted

import (
	"context"
	"strconv"
	"time"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/internal/tilopay"
)

// ListTransactions is the server's list of transactions. It is not relayed: the ledger reads it.
const ListTransactions = "tilopay_list_transactions"

// MostTransactions is the most rows that one call of it gives.
const MostTransactions = 500

// Transaction is a row of that list, with the fields that Tilopay's published skills describe.
type Transaction struct {
	ID string
	money.Money
	Fees    tilopay.Fees
	HasFees bool
	Extra
}

// Extra is what the REST API does not say about a transaction.
type Extra struct {
	Cardholder string
	// Platform is the channel of the sale, such as "TilopayLink".
	Platform string
	// Settled means that it is in a settlement, and Disputed that it has a chargeback.
	Settled, Disputed bool
}

// Has reports whether the commerce is connected to a server that had a tool. It makes no request.
func (r Reader) Has(ctx context.Context, tool string) bool {
	if r.link == nil {
		return false
	}
	pinned, err := Load(ctx, r.link.DB, r.link.Commerce)
	return err == nil && pinned != nil && pinned.Tools[tool].Remote != ""
}

// Transactions lists the rows from first to last, both included, and reports whether those are all.
func (s *Session) Transactions(ctx context.Context, first, last time.Time) (_ []Transaction, whole bool, _ error) {
	pin, err := s.Pin(ListTransactions)
	if err != nil {
		return nil, false, err
	}
	// A second is added in case the server leaves the end out.
	args := Object("startDate", first.UTC().Format(time.DateTime),
		"endDate", last.Add(time.Second).UTC().Format(time.DateTime), "status", "all")
	limit := MostTransactions
	if arg := pin.Arg(limitRole); arg != nil {
		if arg.Max > 0 {
			limit = min(limit, arg.Max)
		}
		args.Set(arg.Name, jsontree.NewInt(limit))
	}
	reply, err := s.Read(ctx, ListTransactions, args)
	if err != nil {
		return nil, false, err
	}
	rows, found := takeRows(reply.Body)
	if !found {
		return nil, false, fault.New(fault.UnexpectedResponse,
			"the hosted server's list of transactions cannot be read")
	}
	listed := make([]Transaction, len(rows))
	for i, row := range rows {
		listed[i] = readTransaction(row)
	}
	more, _ := hasMore(reply.Body)
	return listed, !more && len(rows) < limit, nil
}

func readTransaction(row *jsontree.Node) Transaction {
	t := Transaction{ID: row.Field("id", "id_tilopay"), HasFees: true}
	t.Currency = Currency(row)
	t.Amount, _ = money.Read(row.Field("amount")) // Zero agrees with no payment.
	fee := func(names ...string) money.Amount {
		amount, ok := money.Read(row.Field(names...))
		t.HasFees = t.HasFees && ok
		return amount
	}
	t.Fees = tilopay.Fees{
		Commission:    fee("commission"),
		CommissionVAT: fee("iva_commission"),
		Cost:          fee("cost"),
		CostVAT:       fee("iva_tilopay", "cost_iva"),
		WithheldVAT:   fee("retention_iva"),
		WithheldRent:  fee("rent", "retention_rent"),
	}
	isSet := func(name string) bool {
		set, _ := strconv.ParseBool(row.Field(name)) // Anything else is not a yes.
		return set
	}
	// Payers type their own names, and some type their card's number there.
	text := func(name string) string { return lang.Clip(redact.Cards(lang.OneLine(row.Field(name))), 100) }
	t.Extra = Extra{
		Cardholder: text("cardholder"),
		Platform:   text("platform"),
		Settled:    isSet("liquidation"),
		Disputed:   isSet("dispute"),
	}
	return t
}
