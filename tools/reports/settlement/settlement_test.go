package settlement

import (
	"testing"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/tilopay/ledger"
)

func parsed(t *testing.T, text string) *jsontree.Node {
	t.Helper()
	node, err := jsontree.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return node
}

func TestFormula(t *testing.T) {
	t.Parallel()
	const deductions = `"commission":"4.25","iva_commission":0.55,"retention":1.76,"retention_iva":"5.31","cost":0.35,"iva_tilopay":0.05,"transfer":1,`
	for fields, want := range map[string]string{
		`"transfer_iva":0.13,"subtotal":"100.00","total":86.6`:  "agrees 0.00",
		`"transfer_iva":0.13,"subtotal":100,"total":"86.61"`:    "agrees 0.01",
		`"transfer_iva":0.13,"subtotal":100,"total":"86.58"`:    "differs -0.02",
		`"transferIva":0.13,"subtotal":0,"total":-13.4`:         "agrees 0.00",
		`"transfer_iva":null,"subtotal":100,"total":"86.73"`:    "unchecked 0.00",
		`"transfer_iva":0.13,"subtotal":"1,000.00","total":1.0`: "unchecked 0.00",
	} {
		verdict, difference := readSettlement(parsed(t, "{"+deductions+fields+"}"), time.UTC).Check()
		if got := string(verdict) + " " + difference.String(); got != want {
			t.Errorf("%s: got %s, want %s", fields, got, want)
		}
	}
}

func TestWhichSettlementsTouchMarch(t *testing.T) {
	t.Parallel()
	march := clock.Span{Start: time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC), End: time.Date(2027, 4, 1, 0, 0, 0, 0, time.UTC)}
	for record, want := range map[string]bool{
		`{"date_to_report":"2027-03-02","period":"2027-02-22 - 2027-02-28"}`:                         true,
		`{"date_to_report":"2027-04-06T06:00:00Z","period":{"from":"2027-03-31","to":"2027-04-04"}}`: true,
		`{"date_to_report":"2027-04-13","period":"2027-04-05 al 2027-04-11"}`:                        false,
		`{"date_to_report":"2027-04-13","period":"semanal"}`:                                         true,
		`{"date_to_report":"2027-02-28"}`:                                                            false,
		`{"date_to_report":"2027-06-01"}`:                                                            false,
		`{"date_to_report":"martes"}`:                                                                true,
	} {
		if got := readSettlement(parsed(t, record), time.UTC).touches(march); got != want {
			t.Errorf("%s: got %t", record, got)
		}
	}
}

func TestTransactionsWithFewFields(t *testing.T) {
	t.Parallel()
	sale := readTransaction(parsed(t, `{"id":7,"order_number":"PFC000123-INV-1","amount":19.99,"date":"2027-03-02 04:30:00"}`)).movement()
	if sale.Kind != ledger.Sale || sale.Order != "INV-1" || sale.Amount != 1999 || sale.HasFees || sale.Date.UTC().Hour() != 4 {
		t.Errorf("the sale is %+v", sale)
	}
	if refund := readTransaction(parsed(t, `{"orderNumber":"R-PFC000123-INV-1","amount":"-5.00"}`)).movement(); refund.Kind != ledger.Refund || refund.Amount != 500 {
		t.Errorf("the refund is %+v", refund)
	}
}
