package addressbook_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/addressbook"
)

func TestPhone(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ text, country, want string }{
		{"8888-7777", "CR", "+50688887777"}, {"(506) 8888 7777", "CR", "+50688887777"}, {"(+506) 8888.7777", "PA", "+50688887777"},
		{"0050688887777", "GT", "+50688887777"}, {"\u202a+506 8888\u20117777\u202c", "CR", "+50688887777"}, {"50612345", "CR", "+50650612345"},
		{"6123-4567", "PA", "+50761234567"}, {"212-3456", "PA", "+5072123456"}, {"1 (809) 555-0100", "DO", "+18095550100"},
		{"+52 1 55 1234 5678", "CR", "+525512345678"}, {"+34 612 345 678", "CR", "+34612345678"},
		{"9 518 1234", "CW", "+59995181234"}, {"518 1234", "CW", ""}, {"+599 318 1234", "CW", "+5993181234"}, {"+599 9 518 1234", "BQ", "+59995181234"},
		{"612345678", "ES", ""}, {"8888777", "CR", ""}, {"+506 8888 777", "CR", ""}, {"3055550100", "CR", ""}, {"8888-7777 / 7000-0000", "CR", ""},
		{"8888 7777 ext 2", "CR", ""}, {"5.0689E+10", "CR", ""}, {"+", "CR", ""}, {"00", "CR", ""}, {"+0123456789", "CR", ""},
	} {
		if got, err := addressbook.Phone(c.text, c.country); got != c.want || (err == nil) != (c.want != "") {
			t.Errorf("Phone(%q, %s) = %q, %v; want %q", c.text, c.country, got, err, c.want)
		}
	}
}

func TestSavingTwiceChangesNothingAndLosesNothing(t *testing.T) {
	t.Parallel()
	db, err := database.Open(t.Context(), filepath.Join(t.TempDir(), "state.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var save addressbook.Save
	for range 1000 {
		save.Contacts = append(save.Contacts, addressbook.Contact{
			Name:  fmt.Sprint(pick("José ", "JOSE  "), random.IntN(150)),
			Phone: pick("", "+50688887777", "+50670000000"), Email: pick("", "a@example.com", "b@example.com"),
		})
	}
	env := &tools.Env{Caller: tools.Caller{Commerce: "shop"}, DB: db.Of("shop")}
	err = db.Write(t.Context(), func(ctx context.Context, tx *database.Tx) error {
		_, err := save.Apply(ctx, tools.NewTx(tx, env.Caller))
		return err
	})
	if again, countErr := save.Count(t.Context(), env); err != nil || countErr != nil || again != (addressbook.Saved{Unchanged: len(save.Contacts)}) {
		t.Fatalf("a second save would do %+v (%v, %v)", again, err, countErr)
	}
	for _, contact := range save.Contacts {
		stored, err := addressbook.Namesakes(t.Context(), env, contact.Name)
		if !slices.ContainsFunc(stored, func(known addressbook.Contact) bool { return known.Holds(contact) }) {
			t.Fatalf("%v is not among %v (%v)", contact, stored, err)
		}
	}
}
