package e2e

import (
	"testing"

	"tilopay-mcp/internal/test/harness"
)

func TestACardNumberIsRefusedAndNeverStored(t *testing.T) {
	const spaced, whole = "4111 1111 1111 1111", "4111111111111111"
	c := harness.Gym(t)
	for _, call := range []struct {
		tool string
		args harness.Args
	}{
		{"tilopay_create_charge", harness.Args{"amount": "10", "description": "card " + spaced}},
		{"tilopay_create_charge", harness.Args{"amount": "10", "description": "Class", "reference": whole}},
		{"tilopay_get_transaction", harness.Args{"orderNumber": whole}},
		{"tilopay_save_contact", harness.Args{"name": spaced, "phone": "8888-7777"}},
		{"tilopay_saved_cards_create_payments", harness.Args{"reason": "March", "users": []harness.Args{{"id": whole}}}},
	} {
		c.Call(call.tool, call.args).Fails("invalid_arguments", "full card number").Lacks(spaced, whole)
	}
	c.Run("config", "set", "business_name", spaced).Exits(1, "full card number")
	c.Run("operators", "add", whole).Exits(1, "full card number")
	c.AssertNowhere(spaced, whole)

	c.Call("tilopay_whoami", harness.Args{"commerce": whole}).Fails("forbidden")
	c.Run("call", whole).Exits(1)
	c.AssertNotStored(whole)
}

func TestAnOrderNumberThatPassesTheCheckDigitIsFound(t *testing.T) {
	const order = "20260315123451"
	c := harness.Empty(t)
	c.Sale(order, "40", "USD")
	c.Call("tilopay_get_transaction", harness.Args{"orderNumber": order}).OK().Has(order)
}

func TestAStoredPhoneThatCannotExistIsStillFound(t *testing.T) {
	c := harness.Empty(t)
	c.SQL("INSERT INTO contacts (commerce, id, name, folded, phone, email) VALUES ('default', 'ct_1', 'Eva', 'eva', '+50612345678', '')")
	c.Call("tilopay_save_contact", harness.Args{"name": "Eva", "email": "eva@example.com"}).Done()
	for _, typed := range []string{"1234-5678", "+506 1234 5678"} {
		c.Call("tilopay_list_contacts", harness.Args{"search": typed}).Is("total", "1", "contacts.0.phone", "+50612345678")
	}
}
