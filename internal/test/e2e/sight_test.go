package e2e

import (
	"strings"
	"testing"

	"tilopay-mcp/internal/test/harness"
)

func TestATerminalShowsAnOperatorOnlyWhatTheirAgentSees(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.AddCommerce("panama")
	w.Run("operators", "add", "marta", "--role", "admin", "--commerce", "default").Succeeds()
	w.Run("operators", "add", "pablo", "--scopes", "read,write", "--commerce", "panama").Succeeds()
	w.Run("operators", "add", "luis", "--scopes", "read,write", "--commerce", "default").Succeeds()
	for _, till := range []string{"pablo", "luis"} {
		w.Run("--operator", till, "call", "tilopay_create_charge", "amount=1000").Succeeds()
	}
	sees := func(operator, command, text string) bool {
		words := append([]string{"--json", "--operator", operator}, strings.Fields(command)...)
		return strings.Contains(w.Run(words...).Succeeds().Stdout, text)
	}
	for command, pablo := range map[string]string{
		"audit show": `"operator":"pablo"`, "operations list": "pablo", "operators list": "pablo",
	} {
		harness.Equal(t, "the owner's "+command, sees("owner", command, pablo), true)
		harness.Equal(t, "pablo's own "+command, sees("pablo", command, pablo), true)
		harness.Equal(t, "another commerce's admin's "+command, sees("marta", command, pablo), false)
		harness.Equal(t, "another commerce's employee's "+command, sees("luis", command, pablo), false)
	}
	harness.Equal(t, "the admin's own commerce", sees("marta", "audit show", `"operator":"luis"`), true)
	w.Run("--operator", "marta", "audit", "export").Exits(1, "owner")
}

func TestADeniedToolsDataIsInNoOtherReport(t *testing.T) {
	owner := harness.Gym(t)
	owner.ConnectHosted()
	owner.Run("operators", "add", "eva", "--preset", "accountant").Succeeds()
	c := owner.Connect("--operator", "eva")
	week := args{"period": "last_week"}
	c.Call("tilopay_reconcile", week).OK().Lacks("has denied")

	owner.Run("operators", "set", "eva", "--deny", "tilopay_settlements_list").Succeeds()
	c.Call("tilopay_reconcile", week).Is("reconciled", "false").Has("tilopay_settlements_list", "has denied")
	reportsOnly := owner.Connect("--toolsets", "reports")
	reportsOnly.Call("tilopay_reconcile", week).Is("reconciled", "false").Has("without the toolset settlements")

	for denied, others := range map[string][]string{
		"tilopay_list_transactions": {"tilopay_export_transactions", "tilopay_list_receipts"},
		"tilopay_sales_summary":     {"tilopay_cash_close", "tilopay_analyze_sales", "tilopay_export_reconciliation"},
	} {
		owner.Run("operators", "set", "eva", "--deny", denied).Succeeds()
		for _, tool := range others {
			c.Call(tool, nil).Fails("forbidden", denied)
		}
		c.Call("tilopay_find_payment", args{"amount": 25000}).OK()
	}
}

func TestWhoamiSaysWhatIsLeftWithoutACode(t *testing.T) {
	c := harness.Gym(t)
	c.Do("tilopay_saved_cards_edit_affiliate", args{"affiliate_id": "1", "base_amount": 20000}).Done()
	c.Do(emailLink, args{"link_url": newCharge(c).Get("url")}).Done()
	c.Call("tilopay_whoami", nil).Is("left_without_code.gifts.CRC", "245000.00", "left_without_code.emails", "19")
	c.Run("config", "set", "strict_approval", "true").Succeeds()
	c.Call("tilopay_whoami", nil).Is("left_without_code.emails", "0")
}
