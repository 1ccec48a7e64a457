package jsontree

import "testing"

func TestGuessedNames(t *testing.T) {
	body, err := Parse([]byte(`{"data":{"result":{"ID":"other","id":7,"first_name":"","FirstName":"Ana",
		"phone":null,"amount":{"value":"19.90"},"tags":[]}}}`))
	if err != nil {
		t.Fatal(err)
	}
	record := body.Record()
	for want, names := range map[string][]string{
		"7":     {"missing", "id"},
		"Ana":   {"first_name"},
		"19.90": {"amount", "amount.value"},
		"":      {"phone", "tags", "id.value"},
	} {
		if got := record.Field(names...); got != want {
			t.Errorf("Field(%q) = %q, want %q", names, got, want)
		}
	}
	if got := record.Find("phone", "tags"); got == nil || got.Kind != Array {
		t.Errorf("Find gave %+v, want the empty array", got)
	}
	if got := record.Member("phone"); got == nil || got.Kind != Null {
		t.Errorf("Member gave %+v, want the null", got)
	}
	if got := record.Member("phone", "firstname").Scalar(); got != "Ana" {
		t.Errorf("Member gave %q, want the name that has a value", got)
	}
	if got := body.Find("missing").Record().Field("id"); got != "" {
		t.Errorf("a missing object has the id %q", got)
	}
}
