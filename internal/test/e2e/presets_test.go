package e2e

import (
	"testing"

	"tilopay-mcp/internal/test/harness"
)

func TestReceptionSellsAndSeesNoTotals(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.Run("operators", "add", "Ana María", "--preset", "reception").JSON().Is("name", "ana-maria", "preset", "reception")
	c := w.Connect("--operator", "Ana María")
	link := c.Call("tilopay_create_charge", args{"amount": 25000, "client": "Luis"}).Done().Get("url")
	c.Do("tilopay_send_payment_link_email", args{"link_url": link, "email": "luis@example.com"}).Done()
	c.Call("tilopay_save_contact", args{"name": "Luis Rojas", "phone": "88887777"}).Done()
	c.Call("tilopay_find_payment", args{"amount": 25000}).OK()
	c.Call("tilopay_list_unpaid_charges", nil).OK()
	for _, tool := range []string{
		"tilopay_sales_summary", "tilopay_list_transactions", "tilopay_export_transactions", "tilopay_cash_close",
		"tilopay_settlement_balance", "baas_list_accounts", "tilopay_api_request", "tilopay_audit_search", modify,
	} {
		c.Call(tool, nil).Fails("forbidden")
	}
	c.Call("tilopay_account_status", nil).OK()

	w.Run("operators", "set", "ANA MARIA", "--preset", "").Succeeds()
	c.Call("tilopay_sales_summary", nil).Fails("forbidden", "scope read")
}

func TestAnAccountantReadsAndExports(t *testing.T) {
	owner := harness.Gym(t)
	hire := args{"name": "José O'Neil Núñez", "preset": "accountant"}
	owner.Call("tilopay_add_employee", hire).Is("approval", "code").Has("jose-oneil-nunez", "reads and exports")
	owner.Do("tilopay_add_employee", hire).Done()
	c := owner.Connect("--operator", "jose-oneil-nunez")
	c.Call("tilopay_sales_summary", nil).OK()
	c.Call("tilopay_export_transactions", nil).Done()
	c.Call("tilopay_create_charge", args{"amount": 1000}).Fails("forbidden")

	owner.Do("tilopay_remove_employee", args{"name": "José O'Neil Núñez"}).Done()
	owner.Run("operators", "add", "eva", "--preset", "boss").Exits(1, "reception or accountant")
	owner.Run("operators", "add", "eva", "--preset", "reception", "--role", "owner").Exits(1, "for an employee")
}
