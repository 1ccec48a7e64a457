package e2e

import (
	"errors"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

const (
	removeEmployee = "tilopay_remove_employee"
	updateEmployee = "tilopay_update_employee"
	rawRequest     = "tilopay_api_request"
)

func lastMail(w *harness.World) harness.Email {
	w.T.Helper()
	messages := w.Mail.Messages()
	if len(messages) == 0 {
		w.T.Fatal("no mail was sent")
	}
	return messages[len(messages)-1]
}

func TestEndingAnOwnerNeedsACode(t *testing.T) {
	w := shop(t)
	w.Run("operators", "add", "partner", "--role", "owner").Succeeds()
	c := w.Connect()
	c.Call(updateEmployee, args{"name": "partner", "role": "employee"}).Is("approval", "code")
	removal := args{"name": "partner", "confirm": true}
	c.Call(removeEmployee, removal).Is("approval", "code")
	c.Call("tilopay_list_employees", nil).Is("total", "2")
	c.Call(removeEmployee, removal.With("confirmation_code", w.Code())).Done().Lacks("owner_notice")
	c.Call("tilopay_list_employees", nil).Is("total", "1")
}

func TestARoleNeedsItsScopes(t *testing.T) {
	w := shop(t)
	addCashier(w, "ana")
	c := w.Connect()
	w.Run("operators", "set", "owner", "--scopes", "read").Succeeds()
	c.Call("tilopay_list_employees", nil).OK()
	c.Call("tilopay_cash_close", args{"action": "off"}).Fails("forbidden", "scope write")
	c.Call(updateEmployee, args{"name": "ana", "enabled": false}).Fails("forbidden", "scope write")
	c.Call(profile, rename).Fails("forbidden", "scope write")
	w.Run("operators", "set", "owner", "--scopes", "read,write,operate").Succeeds()
	c.Call("tilopay_unlink_account", args{"confirm": true}).Fails("forbidden", "scope destructive")
	c.Call(removeEmployee, args{"name": "ana", "confirm": true}).Fails("forbidden", "scope destructive")
}

func TestTheOwnerIsToldOfWhatIsCutWithoutACode(t *testing.T) {
	w := shop(t)
	addCashier(w, "ana")
	c := w.Connect()
	for i, cut := range []struct {
		tool string
		args args
		says string
	}{
		{updateEmployee, args{"name": "ana", "enabled": false}, "Switched on: yes → no"},
		{removeEmployee, args{"name": "ana"}, "Remove the operator ana"},
		{"tilopay_unlink_account", args{}, "Remove the credentials of default"},
	} {
		c.Do(cut.tool, cut.args).Done().Is("owner_notice", "The owner was told by email.")
		harness.Equal(t, "mails", len(w.Mail.Messages()), i+1)
		harness.Contains(t, lastMail(w).Text, cut.says, "Asked by: owner")
	}
	c.Call("tilopay_cash_close", args{"action": "off"}).Done()
	harness.Contains(t, lastMail(w).Text, "Stop emailing the cash close")

	w.Mail.OnData(func(harness.Email) error { return errors.New("mailbox full") })
	addCashier(w, "luis")
	c.Do(removeEmployee, args{"name": "luis"}).Done().Has("The owner could not be told")
}

func TestStrictApprovalCoversFlags(t *testing.T) {
	w := shop(t)
	addCashier(w, "ana")
	w.Run("config", "set", "strict_approval", "true").Succeeds()
	c := w.Connect()
	c.Call("tilopay_unlink_account", args{"confirm": true}).Is("approval", "code")
	removal := args{"name": "ana", "confirm": true}
	c.Call(removeEmployee, removal).Is("approval", "code")
	c.Call(removeEmployee, removal.With("confirmation_code", w.Code())).Done()
}

func TestOverwritingIsGuardedAsDeletingIs(t *testing.T) {
	owner := harness.Gym(t)
	cashier := addCashier(owner.World, "ana")
	contact := owner.Call("tilopay_save_contact", args{"name": "Zoe Paz", "phone": "88880001"}).Done().Get("id")
	owner.Call("tilopay_store_save", args{"name": "Norte", "address": "Calle 1"}).Done()
	owner.Call("tilopay_catalog_create_item", args{"name": "Mat", "amount": "10", "brand": "Acme"}).Done()
	owner.Do("tilopay_saved_cards_edit_affiliate", args{"affiliate_id": 1, "city": "Cartago"}).Done()
	owner.Do("tilopay_saved_cards_save_group", args{"group_id": 1, "name": "Mañanas"}).Done()
	owner.Do("tilopay_recurring_edit_plan", args{"plan_id": "801", "title": "Mes"}).Done()
	for _, c := range []struct {
		tool       string
		args       args
		field, old string
	}{
		{"tilopay_saved_cards_edit_affiliate", args{"affiliate_id": 1, "clear": "city"}, "city", "Cartago"},
		{"tilopay_saved_cards_save_group", args{"group_id": 1, "name": "."}, "name", "Mañanas"},
		{"tilopay_save_contact", args{"id": contact, "name": "Zoe Paz", "phone": "88880002"}, "phone", "+50688880001"},
		{"tilopay_store_save", args{"store": "norte", "clear": "address"}, "address", "Calle 1"},
		{"tilopay_catalog_update_item", args{"itemId": "Mat", "brand": "."}, "brand", "Acme"},
		{"tilopay_recurring_edit_plan", args{"plan_id": "801", "title": "."}, "title", "Mes"},
	} {
		cashier.Call(c.tool, c.args).Fails("forbidden", "scope destructive")
		preview := owner.Call(c.tool, c.args).Is("approval", "token").Has(c.old + " → ")
		id := owner.Call(c.tool, owner.Prove(preview, c.args)).Done().Get("operation_id")
		operation(owner, id).Is("previous."+c.field, c.old)
	}
	// Filling in a blank loses nothing.
	cashier.Call("tilopay_store_save", args{"store": "norte", "address": "Calle 2"}).Done().Lacks("previous")
}

func TestAnOverwrittenWebhookIsKeptForTheOwner(t *testing.T) {
	const editPlan, hook = "tilopay_recurring_edit_plan", "https://gym.example/hooks/s3cret"
	c := harness.Gym(t)
	c.Run("config", "set", "allowed_hosts", "gym.example").Succeeds()
	c.Do(editPlan, args{"plan_id": "801", "webhook_payment": hook}).Done()
	c.Run("config", "set", "strict_approval", "true").Succeeds()

	blanking := args{"plan_id": "801", "clear": "webhook_payment"}
	preview := c.Call(editPlan, blanking).Is("reversible", "false").Has("gym.example/… → (none)").Lacks("s3cret")
	harness.Contains(t, lastMail(c.World).Text, hook+" → (none)")
	done := c.Call(editPlan, c.Prove(preview, blanking)).Done().Has("gym.example/…").Lacks("s3cret")
	c.Advance(90 * 24 * time.Hour)
	c.Run("operations", "show", done.Get("operation_id")).Succeeds(hook)
	addCashier(c.World, "ana")
	c.Run("operations", "show", done.Get("operation_id"), "--operator", "ana").Exits(1, "role owner")
}

func TestADeniedToolsWorkIsRefusedToEveryTool(t *testing.T) {
	const editSubscriber, manage = "tilopay_recurring_edit_subscriber", "tilopay_recurring_manage_subscriber"
	w := harness.Gym(t).World
	member := args{"plan_id": "801", "subscriber_id": "40001"}
	c := addCashier(w, "ana", "--deny", manage)
	c.Call(editSubscriber, member.With("status", "paused")).Fails("forbidden", manage)
	c.Call(editSubscriber, member.With("expire", "2027-03-19")).Is("requires_confirmation", "true")

	w.Run("operators", "set", "ana", "--deny", emailLink).Succeeds()
	c.Call(remind, args{"charge_id": "4002", "send_at": "2027-04-01"}).Fails("forbidden", emailLink)

	links := w.Connect("--toolsets", "links")
	link := links.Call("tilopay_create_charge", args{"amount": "5", "description": "Agua"}).Done().Get("url")
	chat := args{"link_url": link, "phone": "88880003", "contact_name": "Zoe Paz"}
	links.Call("tilopay_send_payment_link_whatsapp", chat.With("save_contact", true)).Fails("forbidden", "toolset contacts")
	links.Call("tilopay_send_payment_link_whatsapp", chat).Done()
}

func TestRawReadsFollowTheToolsThatShowThem(t *testing.T) {
	w := harness.Gym(t).World
	affiliates := args{"path": "collect/get/affiliates", "body": args{"group": 0}}
	sales := args{"path": "consultTransactions", "body": args{"startDate": "2027-03-01 00:00:00", "endDate": "2027-03-02 00:00:00"}}
	denied := addCashier(w, "ana", "--deny", "tilopay_saved_cards_list_affiliates,tilopay_sales_summary")
	denied.Call(rawRequest, affiliates).Fails("forbidden", "tilopay_saved_cards_list_affiliates")
	denied.Call(rawRequest, sales).Fails("forbidden", "tilopay_sales_summary")
	narrow := w.Connect("--toolsets", "controls,payments")
	narrow.Call(rawRequest, affiliates).Fails("forbidden", "toolset cards")
	harness.Equal(t, "requests", w.Tilopay.Calls("collect/get/affiliates"), 0)
	narrow.Call(rawRequest, sales).OK()
	denied.Call(rawRequest, args{"path": "collect/get/groups"}).OK()
}

func TestAnOperatorListsTheOperationsThatTheyCanOpen(t *testing.T) {
	w := shop(t)
	id := w.Connect().Do(modify, refund).Done().Get("operation_id")
	addCashier(w, "ana").Call("tilopay_list_operations", nil).Is("total", "1", "operations.0.operation_id", id)
	addCashier(w, "luis", "--deny", modify).Call("tilopay_list_operations", nil).Is("total", "0")
}

func TestAnErrorWhilePlanningAgainLeavesTheCodeUsable(t *testing.T) {
	w := shop(t)
	c := w.Connect()
	approved := c.Approve(modify, refund)
	w.Tilopay.Inject(sandbox.Fault{Endpoint: "consult", Times: -1, Body: "<html>"})
	c.Call(modify, approved).Fails("provider_error")
	w.Tilopay.Heal()
	c.Call(modify, approved).Done()
	refunded(w, "15.00")
}
