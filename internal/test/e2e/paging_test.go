package e2e

import (
	"testing"

	"tilopay-mcp/internal/test/harness"
)

func TestAPageFollowsTheLastWhileTheListGrows(t *testing.T) {
	w := shop(t)
	w.Sale("INV-78", "1.00", "USD")
	w.Sale("INV-79", "1.00", "USD")
	c := w.Connect()
	const list = "tilopay_list_transactions"
	for _, sort := range []string{"newest", "oldest"} {
		query := args{"limit": 1, "sort": sort}
		second := c.Call(list, query.With("limit", 2)).Get("transactions.1")
		cursor := c.Call(list, query).Get("next_cursor")
		w.Sale("NEW-"+sort, "2.00", "USD")
		c.Call(list, query.With("cursor", cursor)).Is("transactions.0", second, "list_changed", "")
	}

	// Each search of the audit log adds to it.
	const search = "tilopay_audit_search"
	first := c.Call(search, args{"limit": 2}).Is("entries.1.seq", "7")
	c.Call(search, args{"limit": 2, "cursor": first.Get("next_cursor")}).Is("entries.0.seq", "6")
}

func TestAPageSaysWhenItsPlaceIsLost(t *testing.T) {
	w := shop(t)
	for _, name := range []string{"ana", "eva"} {
		w.Run("operators", "add", name).Succeeds()
	}
	c := w.Connect()
	const list = "tilopay_list_employees"
	first := c.Call(list, args{"limit": 1}).Is("employees.0.name", "ana")
	w.Run("operators", "remove", "ana").Succeeds()
	next := c.Call(list, args{"cursor": first.Get("next_cursor")})
	harness.Equal(t, "warned", next.Get("list_changed") != "", true)
}
