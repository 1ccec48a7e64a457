package secrets

import "testing"

func TestASealerOpensOnlyItsCommercesRecords(t *testing.T) {
	keys := newKeys([]byte("root"))
	type card struct{ Commerce, Handle, Token string }
	for name, c := range map[string]struct {
		seal  func(any) ([]byte, error)
		value card
		opens bool
	}{
		"its own":                      {keys.For("gym").Seal, card{Token: "t"}, true},
		"another commerce's":           {keys.For("shop").Seal, card{"gym", "card_1", "t"}, false},
		"a step":                       {keys.Seal, card{Handle: "card_1", Token: "t"}, false},
		"a card of format 1":           {keys.Seal, card{"gym", "card_1", "t"}, true},
		"another's card of format 1":   {keys.Seal, card{"shop", "card_1", "t"}, false},
		"a step that names a commerce": {keys.Seal, card{Commerce: "gym", Token: "t"}, false},
	} {
		sealed, err := c.seal(c.value)
		if err != nil {
			t.Fatal(err)
		}
		var got card
		err = keys.For("gym").Open(sealed, &got)
		if (err == nil) != c.opens || (got == c.value) != c.opens {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}
