package e2e

import (
	"slices"
	"testing"
	"time"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

func listed(c client) (names []string) {
	c.T.Helper()
	list, err := c.ListTools(c.T.Context(), nil)
	c.Check(err)
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
	}
	return names
}

func TestHiddenToolsAreRefused(t *testing.T) {
	w := shop(t)
	w.Run("operators", "add", "new").Succeeds()
	w.Run("operators", "add", "viewer", "--scopes", "read").Succeeds()
	w.Run("operators", "add", "barred", "--scopes", "read,write,operate", "--deny", modify).Succeeds()
	w.Run("operators", "add", "it", "--role", "admin", "--scopes", "read,write,operate").Succeeds()
	for _, flags := range [][]string{
		{"--operator", "new"}, {"--operator", "viewer"}, {"--operator", "barred"}, {"--operator", "it"},
		{"--read-only"}, {"--toolsets", "account,controls"},
	} {
		c := w.Connect(flags...)
		if slices.Contains(listed(c), modify) {
			t.Errorf("%v lists %s", flags, modify)
		}
		c.Call(modify, refund).Fails("forbidden")
	}
	w.Connect("--operator", "nobody").Call(modify, refund).Fails("forbidden") // Its tools are listed, to explain.
	harness.Equal(t, "refusals logged", w.Run("audit", "show", "--decision", "refused").JSON().Get("#"), "7")
	harness.Equal(t, "a new operator's tools", len(listed(w.Connect("--operator", "new"))), 0)
	w.Run("serve", "--toolsets", "nope").Exits(1, "payments")
}

func TestAChangeOfAccessBitesAtOnce(t *testing.T) {
	w := shop(t)
	c := addCashier(w, "ana")
	approved := c.Approve(modify, refund)
	// Switched off while the confirmed call is already being planned.
	w.Tilopay.Inject(sandbox.Fault{Endpoint: "consult", After: func() { w.Run("operators", "disable", "ana") }})
	c.Call(modify, approved).Fails("operator_disabled")
	c.Call("tilopay_whoami", nil).Fails("operator_disabled")
	w.Run("operators", "enable", "ana").Succeeds()
	c.Call(modify, approved).Fails("confirmation_invalid")
	refunded(w, "")

	// Switched off in the middle of a batch.
	w.Tilopay.Inject(sandbox.Fault{Endpoint: modification, After: func() { w.Run("operators", "disable", "ana") }})
	c.Do(modify, args{"items": []args{refund, refund.With("amount", "1")}}).Is("status", "partial", "items.0.error.code", "operator_disabled")
	refunded(w, "15.00")
}

func TestRateLimitHoldsAcrossProcessesAndLogsOnce(t *testing.T) {
	w := shop(t)
	first, second := addCashier(w, "ana", "--rate", "4"), w.Connect("--operator", "ana")
	for _, c := range []client{first, second, first, second} {
		c.Call("tilopay_whoami", nil).OK()
		w.Advance(10 * time.Second)
	}
	for range 25 {
		first.Call("tilopay_whoami", nil).Fails("rate_limited").Is("error.retry_after_seconds", "20")
	}
	w.Advance(20 * time.Second)
	second.Call("tilopay_whoami", nil).OK()
	second.Call("tilopay_whoami", nil).Fails("rate_limited")
	w.Check(second.Close())
	w.Run("audit", "show", "--decision", "refused").JSON().Is("#", "2", "0.count", "1", "1.count", "25", "1.reason", "rate_limited")

	w.Advance(-24 * time.Hour) // A clock that is set back locks no one out.
	first.Call("tilopay_whoami", nil).OK()
}

func TestCaps(t *testing.T) {
	w := shop(t)
	w.Sale("BIG", "500", "USD")
	w.Sale("COLONES", "5000", "CRC")
	c := addCashier(w, "ana", "--cap-call", "USD=20", "--cap-day", "USD=30")
	big := refund.With("orderNumber", "BIG")
	c.Call(modify, big.With("amount", "20.01")).Fails("cap_exceeded", "per call")
	c.Call(modify, args{"items": []args{refund, big}}).Fails("cap_exceeded", "USD 30.00")
	c.Call(modify, args{"orderNumber": "BIG", "action": "reverse"}).Fails("cap_exceeded", "USD 500.00")
	c.Call(modify, refund.With("orderNumber", "COLONES")).Fails("cap_exceeded", "none for CRC")
	harness.Equal(t, "codes sent", len(w.Mail.Messages()), 0)

	w.Tilopay.Inject(sandbox.Fault{Endpoint: modification, Skip: true, Body: `{"type":"100","ReasonCode":"12"}`})
	c.Do(modify, big.With("amount", "19")).Fails("declined") // A rejection uses none of the cap.
	c.Do(modify, big.With("amount", "20")).Done()
	c.Call("tilopay_whoami", nil).Is("left_today.USD", "10.00")
	w.SetClock(harness.Start.Add(9*time.Hour - time.Second)) // 23:59:59 in Costa Rica, and tomorrow in UTC.
	c.Call(modify, refund).Fails("cap_exceeded", "10.00 left")
	w.Advance(time.Second)
	c.Do(modify, refund).Done()
}

func TestRoles(t *testing.T) {
	w := shop(t)
	addCashier(w, "ana", "--cap-day", "USD=30")
	w.Run("operators", "add", "it", "--role", "admin", "--scopes", "read,write,destructive").Succeeds()
	admin, owner := w.Connect("--operator", "it"), w.Connect()
	const update = "tilopay_update_employee"
	admin.Call(update, args{"name": "owner", "enabled": false}).Fails("forbidden", "only an owner")
	admin.Call("tilopay_remove_employee", args{"name": "owner", "confirm": true}).Fails("forbidden")
	admin.Call("tilopay_add_employee", args{"name": "eve", "role": "owner"}).Fails("invalid_arguments")
	owner.Call("tilopay_remove_employee", args{"name": "owner", "confirm": true}).Fails("forbidden", "last owner")
	w.Run("operators", "set", "ana", "--role", "owner", "--operator", "it").Exits(1, "only an owner")
	w.Run("operators", "set", "ana", "--rate", "100", "--operator", "ana").Exits(1, "role admin")
	w.Login(args{"owner_email": "it@example.com"}, "--operator", "it").Exits(1, "role owner")

	for approval, changes := range map[string][]args{
		"token": {{"scopes": []string{"read"}}, {"cap_per_day": "USD=10"}, {"denied_tools": modify}, {"enabled": false}},
		"code":  {{"scopes": `["read","write","destructive"]`}, {"cap_per_day": []string{}}, {"cap_per_day": `["USD=30","CRC=1"]`}, {"role": "admin"}},
	} {
		for _, change := range changes {
			w.Advance(10 * time.Minute)
			admin.Call(update, change.With("name", "ana")).Is("approval", approval)
		}
	}

	w.Run("operators", "disable", "owner").Succeeds()
	w.Run("operators", "enable", "owner").Succeeds()
}

func TestEmployeesSeeOnlyTheirOwn(t *testing.T) {
	w := shop(t)
	w.AddCommerce("other")
	id := w.Connect().Do(modify, refund).Done().Get("operation_id")
	w.Run("operators", "add", "viewer", "--scopes", "read").Succeeds()
	c := w.Connect("--operator", "viewer")
	c.Call("tilopay_list_operations", nil).Is("total", "0")
	operation(c, id).Fails("not_found")
	c.Call("tilopay_audit_search", nil).Is("total", "2").Lacks(`"owner"`)
	c.Call("tilopay_audit_search", args{"operator": "owner"}).Fails("forbidden")
	c.Call("tilopay_switch_commerce", args{"commerce": "other"}).Fails("not_found")
	w.Run("call", "--operator", "viewer", "--commerce", "other", "tilopay_whoami").Exits(1, "forbidden")
}

func TestMovingMidnightUnderADailyCapNeedsACode(t *testing.T) {
	const update = "tilopay_update_business_profile"
	w := shop(t)
	c, elsewhere := w.Connect(), args{"timezone": "Asia/Dhaka"}
	c.Call(update, elsewhere).Is("approval", "token")
	w.Run("operators", "set", "owner", "--cap-day", "USD=20").Succeeds()
	c.Call(update, args{"timezone": "America/Costa_Rica"}).Is("approval", "token")
	c.Call(update, elsewhere).Is("approval", "code").Has("daily caps")
}
