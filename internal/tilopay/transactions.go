package tilopay

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/money"
)

// Consult lists the movements that Tilopay returns for an order number. They
// may include other orders', and none at all is not an error.
func (r *Reader) Consult(ctx context.Context, orderNumber string) ([]Row, error) {
	return r.rows(ctx, Consult, struct {
		OrderNumber string `json:"orderNumber"`
		MerchantID  string `json:"merchantId"`
	}{OrderNumber: orderNumber}, &Listing{})
}

// Transactions lists one environment's rows in a span, in one request. Tilopay
// has no paging and does not say when it cuts a list short, so keep spans short.
func (r *Reader) Transactions(ctx context.Context, span clock.Span, test bool) ([]Row, error) {
	return r.TransactionsInto(ctx, span, &Listing{Test: test})
}

// ErrCrowded means that a span has more rows than the caller would take.
var ErrCrowded = errors.New("too many rows")

// TransactionsInto is Transactions for a caller that reads many spans.
func (r *Reader) TransactionsInto(ctx context.Context, span clock.Span, into *Listing) ([]Row, error) {
	request := struct {
		Start        string `json:"startDate"`
		End          string `json:"endDate"`
		OnlyApproved int    `json:"onlyAproved"`
		Environment  int    `json:"environment"`
	}{Start: span.Start.In(r.Zone).Format(time.DateTime), End: span.End.In(r.Zone).Format(time.DateTime)}
	if into.Test {
		request.Environment = 1
	}
	return r.rows(ctx, ConsultTransactions, request, into)
}

func (r *Reader) rows(ctx context.Context, endpoint Endpoint, request any, into *Listing) (rows []Row, err error) {
	err = r.stream(ctx, endpoint, request, func(client *Client, response *http.Response) error {
		if response.StatusCode != http.StatusOK {
			reply, err := client.decode(endpoint.Name(), response)
			if err == nil {
				err = reply.Unexpected("list of transactions")
			}
			return err
		}
		var envelope []byte
		if rows, envelope, err = decodeRows(response.Body, r.Zone, into); errors.Is(err, ErrCrowded) {
			return err
		} else if err != nil {
			return client.unreadable(endpoint.Name(), err)
		}
		reply := Reply{Status: response.StatusCode, name: endpoint.Name(), secrets: client.secrets}
		reply.Body, _ = jsontree.Parse(envelope) // If it is unreadable, it fails the next test.
		if err := reply.Expect("200"); err != nil {
			return err
		}
		if rows == nil { // Unknown, which is not the same as none.
			return reply.Unexpected("list of transactions")
		}
		return nil
	})
	return rows, err
}

// Modification is what processModification does to an order.
type Modification string

// The modifications, as Tilopay numbers them.
const (
	Capture Modification = "1"
	Refund  Modification = "2"
	Reverse Modification = "3"
)

// Approved reports whether a result code means approval.
func Approved(code string) bool { return code == "1" || code == "1101" }

// Rejected reports whether a result code is known to mean that nothing moved. Any other could be a refund
// that is still pending. A code joins this list on evidence alone: a label in DeclineOf decides no outcome.
func Rejected(code string) bool {
	// A leading B marks the same reason from another acquirer.
	switch strings.TrimPrefix(strings.ToUpper(code), "B") {
	case "3", "03", "5", "05", "12", "13", "14", "25", "41", "43", "51", "54", "57", "58", "59", "61", "62", "63", "65",
		"82", "91", "95", "96", "97", "99", "AP3", "DR", "E005", "N7", "NS", "TO":
		return true
	}
	return false
}

// Modify captures, refunds or reverses, and returns the new movement's id and
// result code. Tilopay does it again as often as it is asked.
func (w *Writer) Modify(ctx context.Context, orderNumber string, kind Modification, amount money.Amount) (id, code string, err error) {
	reply, err := w.Write(ctx, ProcessModification, struct {
		OrderNumber string       `json:"orderNumber"`
		Type        Modification `json:"type"`
		Amount      money.Amount `json:"amount"`
	}{orderNumber, kind, amount})
	if err != nil {
		return "", "", err
	}
	// The type is 100 on a rejection too.
	id, code = reply.Field("transactionId"), reply.Field("ReasonCode")
	switch {
	case Approved(code):
		return id, code, nil
	case Rejected(code):
		declined := fault.New(fault.Declined, "Tilopay rejected it with code %s: %s", code, reply.Message()).With(fault.Refused)
		declined.Provider = code
		return id, code, declined
	}
	if err := reply.Refused(); err != nil {
		return id, code, err
	}
	return id, code, reply.Unexpected("result code that is known")
}
