package contacts_test

import (
	"testing"

	"tilopay-mcp/internal/test/harness"
)

type args = harness.Args

const save, search, remove = "tilopay_save_contact", "tilopay_list_contacts", "tilopay_delete_contact"

func TestSavingUpdatesOnlyWhatIsGiven(t *testing.T) {
	c := harness.Empty(t)
	jose := args{"name": "José Núñez", "phone": "8888 7777"}
	id := c.Call(save, jose).Done().Get("id")
	c.Call(save, jose).Is("status", "duplicate", "id", id)
	c.Call(save, args{"name": "jose nunez", "email": "Jose@Example.com"}).Done().Is("id", id, "name", "José Núñez", "phone", "+50688887777", "email", "jose@example.com")
	c.Do(save, jose.With("phone", "7000-0000")).Done().Is("previous.phone", "+50688887777")
	c.Do(save, jose).Done().Is("phone", "+50688887777") // Changing it back is no duplicate.
	c.Do(save, args{"id": id, "name": "Pepe", "phone": "", "clear": []string{"email"}}).Done()
	c.Call(search, nil).Is("total", "1", "contacts.0.name", "Pepe", "contacts.0.phone", "+50688887777", "contacts.0.email", "")

	c.Call(save, args{"name": "Nobody"}).Fails("invalid_arguments", "phone or an email")
	c.Call(save, jose.With("phone", "call me")).Fails("invalid_arguments", "phone")
	c.Call(save, jose.With("id", "ct_NONE")).Fails("not_found")
	c.Call(save, jose.With("id", "Pepe")).Fails("not_found")
}

func TestNamesakes(t *testing.T) {
	c := harness.Empty(t)
	ana := args{"name": "Ana Mora", "phone": "88887777"}
	c.Call(save, ana).Done()
	other := ana.With("phone", "70000000", "namesake", true)
	second := c.Call(save, other).Done().Get("id")
	c.Call(save, other).Is("id", second)
	c.Call(save, ana.With("phone", "60000000")).Fails("ambiguous", second)
	c.Call(remove, args{"name": "Ana Mora"}).Fails("ambiguous", "+50688887777", "+50670000000")
	c.Call(remove, args{"name": "An"}).Fails("not_found")

	approved := c.Approve(remove, args{"id": second})
	c.Do(save, args{"id": second, "name": "Ana Mora Solís"}).Done()
	c.Call(remove, approved).Fails("stale")
	c.Do(remove, args{"id": second}).Done()
	c.Call(remove, args{"id": second}).Is("status", "duplicate")
	c.Call(search, nil).Is("total", "1", "contacts.0.phone", "+50688887777")
}

func TestSearch(t *testing.T) {
	c := harness.Gym(t)
	for text, want := range map[string]string{
		"NUNEZ": "12", "núñez maría": "1", "mari\u0301a": "5", "8555-0101": "1", "+506 8555 0101": "1", "luis.j": "1", "%": "0", "_": "0", `"'`: "0",
	} {
		harness.Equal(t, "matches of "+text, c.Call(search, args{"search": text}).OK().Get("total"), want)
	}
	c.AddCommerce("other")
	c.Run("call", "--commerce", "other", search).JSON().Is("total", "0")
}
