package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"tilopay-mcp/internal/test/harness"
)

const (
	switchCommerce = "tilopay_switch_commerce"
	whoami         = "tilopay_whoami"
)

func TestASwitchHoldsForItsOwnProcess(t *testing.T) {
	w := shop(t)
	w.AddCommerce("other")
	first, second := w.Connect(), w.Connect()
	first.Call(switchCommerce, args{"commerce": "other"}).Done().Is("active", "other")
	first.Call(whoami, nil).Is("commerce", "other")
	first.Call(whoami, args{"commerce": "Default"}).Is("commerce", "default")
	first.Call(whoami, args{"commerce": ""}).Is("commerce", "other")
	second.Call(whoami, nil).Is("commerce", "default")
	w.Connect().Call(whoami, nil).Is("commerce", "default")
}

func TestLosingTheCommerceSwitchedToIsReported(t *testing.T) {
	w := shop(t)
	w.AddCommerce("other")
	c := addCashier(w, "ana", "--commerce", "default,other")
	c.Call(switchCommerce, args{"commerce": "other"}).Done()
	w.Run("operators", "set", "ana", "--commerce", "default").Succeeds()
	c.Call("tilopay_create_charge", args{"amount": "5", "description": "Agua"}).Fails("forbidden", `no commerce "other"`)
	c.Call(whoami, nil).Is("commerce", "default")
}

func TestAWriteWithNoPreviewMustNameItsCommerce(t *testing.T) {
	const createLink = "createLinkPayment"
	w := shop(t)
	other := w.AddCommerce("other")
	c := w.Connect()
	charge := args{"amount": "5", "description": "Agua"}
	c.Call("tilopay_create_charge", charge).Fails("ambiguous").Is("error.candidates.0", "default", "error.candidates.1", "other")
	c.Call("tilopay_create_charge", charge.With("commerce", "nope")).Fails("forbidden", "default, other")
	c.Call("tilopay_create_charge", charge.With("commerce", "other")).Done().Is("commerce", "other")
	harness.Equal(t, "links of the one named", other.Calls(createLink), 1)
	harness.Equal(t, "links of the first", w.Tilopay.Calls(createLink), 0)

	// A preview names the commerce, and its proof is good for no other.
	approved := c.Approve(modify, refund)
	c.Call(modify, approved.With("commerce", "other")).Fails("confirmation_invalid")
	c.Call(modify, approved.With("commerce", "default")).Done()
	c.Call("tilopay_export_transactions", nil).Done()

	ana := addCashier(w, "ana")
	ana.Call("tilopay_create_charge", charge).Done().Is("commerce", "default")
	ana.Call(whoami, args{"commerce": "other"}).Fails("forbidden")
	w.Run("call", "--commerce", "other", whoami, "commerce=default").Exits(1, "two commerces")
}

func TestOnlyAnOperatorWithSeveralCommercesIsOfferedTheArgument(t *testing.T) {
	w := shop(t)
	w.AddCommerce("other")
	offered := func(c client) (tools, withArgument int) {
		list, err := c.ListTools(t.Context(), nil)
		c.Check(err)
		for _, tool := range list.Tools {
			schema, err := json.Marshal(tool.InputSchema)
			c.Check(err)
			withArgument += strings.Count(string(schema), `"commerce":`)
		}
		return len(list.Tools), withArgument
	}
	tools, withArgument := offered(w.Connect())
	harness.Equal(t, "the owner's tools with commerce", withArgument, tools)
	_, withArgument = offered(addCashier(w, "ana"))
	harness.Equal(t, "a cashier's", withArgument, 1)
}

func TestAnAdminReachesOnlyTheirCommerces(t *testing.T) {
	w := shop(t)
	w.AddCommerce("other")
	addCashier(w, "ana").Call(whoami, nil).OK()
	addCashier(w, "luis", "--commerce", "other").Call(whoami, nil).OK()
	addCashier(w, "both", "--commerce", "default,other")
	w.Run("operators", "add", "it", "--role", "admin", "--commerce", "other", "--scopes", "read,write,destructive").Succeeds()
	admin := w.Connect("--operator", "it")

	admin.Call("tilopay_audit_search", nil).Has(`"luis"`).Lacks(`"ana"`, `"commerce":"default"`)
	admin.Call("tilopay_audit_search", args{"operator": "ana"}).Is("total", "0")
	admin.Call("tilopay_list_employees", nil).Has(`"luis"`).Lacks(`"ana"`)
	for _, name := range []string{"ana", "both"} {
		admin.Call(removeEmployee, args{"name": name, "confirm": true}).Fails("forbidden", "commerce")
	}
	both := []string{"default", "other"}
	admin.Call(updateEmployee, args{"name": "luis", "commerces": both}).Fails("forbidden", "commerce")
	admin.Call(updateEmployee, args{"name": "it", "commerces": both}).Fails("forbidden", "commerce")
	admin.Call(updateEmployee, args{"name": "it", "rate_per_minute": 999}).Fails("forbidden", "their own access")
	w.Run("operators", "set", "it", "--commerce", "default,other", "--operator", "it").Exits(1, "commerce")
	w.Login(w.Credentials(), "--commerce", "default", "--operator", "it").Exits(1, "no commerce")
	w.Run("logout", "--commerce", "default", "--operator", "it").Exits(1, "no commerce")

	admin.Do("tilopay_add_employee", args{"name": "eva"}).Done().Is("observed.commerces.0", "other")
	admin.Call(removeEmployee, args{"name": "luis", "confirm": true}).Done()
}
