package redact

import (
	"encoding/json"
	"strings"
	"testing"

	"tilopay-mcp/internal/base/jsontree"
)

func parsed(t *testing.T, text string) *jsontree.Node {
	t.Helper()
	node, err := jsontree.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return node
}

func TestForeign(t *testing.T) {
	for given, want := range map[string]string{
		`{"apiKey":"k","token":{"a":1},"secret":""}`:    `{"apiKey":"[redacted]","token":"[redacted]","secret":""}`,
		`{"bin":411111,"otp":"123456","code":"51"}`:     `{"bin":"[redacted]","otp":"[redacted]","code":"51"}`,
		`{"cards":["tok_abcdef"],"card":"4242"}`:        `{"cards":["****cdef"],"card":"4242"}`,
		`{"card":{"brand":"mastercard"}}`:               `{"card":{"brand":"mastercard"}}`,
		`{"x":4111111111111111,"y":"411111******1111"}`: `{"x":"****1111","y":"****1111"}`,
		`{"note":"paid with 4111 1111 1111 1111, ok"}`:  `{"note":"paid with ****1111, ok"}`,
		`{"transferId":4111111111111111}`:               `{"transferId":4111111111111111}`,
		`{"account_number":"15202001026284066"}`:        `{"account_number":"****4066"}`,
		`{"GB29NWBK60161331926819":{"amount":1.50}}`:    `{"GB****6819":{"amount":1.50}}`,
		`[{"memo":"to CR05015202001026284066"},null]`:   `[{"memo":"to CR****4066"},null]`,
	} {
		node := parsed(t, given)
		got, err := json.Marshal(Foreign{Node: node})
		if err != nil || string(got) != want {
			t.Errorf("%s\n got %s (%v)\nwant %s", given, got, err, want)
		}
		if string(node.Bytes()) != given {
			t.Errorf("%s was changed in place to %s", given, node.Bytes())
		}
	}
}

func TestWholeAccountsSparesNothingElse(t *testing.T) {
	node := parsed(t, `{"iban":"CR05015202001026284066","pin":"1234","note":"4111111111111111"}`)
	got := Foreign{Node: node, WholeAccounts: true}.Masked().Bytes()
	if want := `{"iban":"CR05015202001026284066","pin":"[redacted]","note":"****1111"}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestKeepOnly(t *testing.T) {
	node := parsed(t, `{"name":"Gym","x":"s3cret","currencies":["CRC"],"a":[{"b":"s3cret"},{"name":"POS"}],"c":["s3cret"]}`)
	KeepOnly(node, "name", "currencies")
	if got, want := string(node.Bytes()), `{"name":"Gym","currencies":["CRC"],"a":[{"name":"POS"}]}`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAccounts(t *testing.T) {
	for given, want := range map[string]string{
		"to CR05 0152 0200 1026 2840 66 this day.": "to CR****4066 this day.",
		"mistyped cr06015202001026284066":          "mistyped cr****4066",
		"GT82TRAJ01020000001210029690":             "GT****9690",
		"to de89-3704-0044-0532-0130-00 this day.": "to DE****3000 this day.",
		"to BE68 5390 0754 7034 this day.":         "to BE****7034 this day.",
		"order AB12345678901234567":                "order AB12345678901234567",
		"2026-12-31 05:00:00":                      "2026-12-31 05:00:00",
	} {
		if got := Accounts(given); got != want {
			t.Errorf("%q became %q, want %q", given, got, want)
		}
	}
}

func TestSecrets(t *testing.T) {
	var secrets Secrets
	secrets.Add("p@ss word", "p@ss word and more", "abc")
	got := secrets.Scrub("p@ss word and more, ?key=p%40ss+word, abc")
	if want := "[redacted], ?key=[redacted], abc"; got != want {
		t.Errorf("got %q", got)
	}
	if got := Without("code 12, 12", "", "12"); strings.Contains(got, "12") || !strings.HasPrefix(got, "code ") {
		t.Errorf("got %q", got)
	}
}

func TestACallbackShowsOnlyItsHost(t *testing.T) {
	for address, want := range map[string]string{"https://u:p@shop.test/hook/s3cret?k=1": "shop.test", "s3cret": Mark} {
		encoded, err := Callback(address).MarshalText()
		if printed := Callback(address).String(); err != nil || string(encoded) != want || printed != want+"/…" {
			t.Errorf("%q is encoded as %q (%v) and printed as %q", address, encoded, err, printed)
		}
	}
}

func TestADestinationIsWholeOnlyAsAnIBAN(t *testing.T) {
	for account, want := range map[Destination]string{
		"CR05 0152 0200 1026 2840 66": "CR05015202001026284066",
		"15202001026284066":           "****4066",
	} {
		if got := account.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
