package tools

import (
	"bytes"
	"context"
	"strings"
	"testing"
	"time"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/state/settings"
)

const oneTool = `
name: test
tools:
  - name: tilopay_try
    title: {en: Try, es: Probar}
    access: read
    scope: read
    source: local
    description: Tries.
    params:
      - {name: amount, type: money}
      - {name: currency, type: currency, default: setting}
      - {name: days, type: int, min: 1, max: 9}
      - {name: note, type: text, pointer: true}
      - {name: email, type: email}
      - {name: phone, type: phone}
      - {name: link, type: link_url}
      - {name: hook, type: url}
      - {name: body, type: json}
      - {name: items, type: array, max: 2, items: {type: object, fields: [{name: id, type: id, required: true}, {name: on, type: bool}]}}
`

type tryArgs struct{}

func (tryArgs) Tool() string { return "tilopay_try" }

func TestLoadRefusesWhatDoesNotPair(t *testing.T) {
	read := Read(func(context.Context, *Env, tryArgs) (struct{}, error) { return struct{}{}, nil })
	edit := func(old, changed string) string { return strings.Replace(oneTool, old, changed, 1) }
	for want, c := range map[string]struct {
		catalog  string
		handlers []Handler
	}{
		"has no handler":          {oneTool, nil},
		"has no entry":            {edit("tilopay_try", "tilopay_other"), []Handler{read}},
		"field acess not found":   {edit("access", "acess"), []Handler{read}},
		"access must be":          {edit("access: read", "doc: x"), []Handler{read}},
		"must return a plan":      {edit("access: read", "access: write"), []Handler{read}},
		"needs an approval":       {edit("access: read", "access: sensitive"), []Handler{read}},
		"unknown type float":      {edit("type: money", "type: float"), []Handler{read}},
		"email is declared twice": {edit("name: note", "name: email"), []Handler{read}},
	} {
		if _, err := Load([]byte(c.catalog), []Toolset{{Handlers: c.handlers}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func tryTool(t testing.TB) (*Tool, settings.Settings) {
	catalog, err := Parse([]byte(oneTool))
	if err != nil {
		t.Fatal(err)
	}
	return catalog.Tool("tilopay_try"), settings.Settings{Currency: "CRC", Country: "CR", AllowedHosts: []string{"shop.example.com"}}
}

var decoded = map[string]string{
	`null`:                                `{"currency":"CRC"}`,
	`{"currency":"usd","amount":1.5}`:     `{"amount":"1.50","currency":"USD"}`,
	`{"days":"2","email":"A@b.co"}`:       `{"currency":"CRC","days":2,"email":"a@b.co"}`,
	`{"note":"","email":" ","amount":""}`: `{"currency":"CRC"}`,
	`{"note":"null","days":"null","currency":"null","items":"null","body":"","clear":""}`: `{"currency":"CRC"}`,
	`{"note":"Null"}`: `{"currency":"CRC","note":"Null"}`,
	`{"items":[{"id":7,"on":"null"},{"id":8,"on":""}]}`: `{"currency":"CRC","items":[{"id":"7"},{"id":"8"}]}`,
	`{"items":[{"id":"null"}]}`:                         "items[0].id is required",
	`{"clear":["note"],"note":"","days":1}`:             `{"currency":"CRC","days":1,"note":""}`,
	`{"clear":"note","note":"a"}`:                       "note is both given and named in clear",
	`{"clear":["email"]}`:                               "clear[0] must be one of note",

	`{"phone":"8888-7777"}`:                   `{"currency":"CRC","phone":"+50688887777"}`,
	`{"phone":"1234-5678"}`:                   "phone is not a local number in CR",
	`{"phone":"4111111111111111"}`:            "phone is not a local number in CR",
	`{"note":"4111\u200b1111 1111\n1111"}`:    "note holds what looks like a full card number",
	`{"email":"4111111111111111@b.co"}`:       "email holds what looks like",
	`{"items":[{"id":4111111111111111}]}`:     "items[0].id holds what looks like",
	`{"body":{"a":[{"b":4111111111111111}]}}`: "body holds what looks like",
	`{"body":"{\"4111111111111111\":1}"}`:     "body holds what looks like",
	`{"4111111111111111":1}`:                  `"****1111" is not an argument`,

	`{"note":"a\u001b[2J\r\nb"}`:       `{"currency":"CRC","note":"a [2J\nb"}`,
	`{"items":{"id":7,"on":"false"}}`:  `{"currency":"CRC","items":[{"id":"7","on":false}]}`,
	`{"link":"https://tp.cr/l/X"}`:     `{"currency":"CRC","link":"https://tp.cr/l/X"}`,
	`{"link":"https://tp.cr.evil.co"}`: "must be a Tilopay link",
	`{"link":"https://eviltp.cr/"}`:    "must be a Tilopay link",
	`{"link":"https://tp.cr@evil.co"}`: "user name",
	`{"link":"http://tp.cr/l/X"}`:      "must start with https://",
	`{"hook":"https://evil.co/"}`:      "allowed_hosts",
	`{"days":2.5}`:                     "whole number from 1 to 9",
	`{"email":"a@b.co, c@d.co"}`:       "one email address",
	`{"email":"a@b.co\r\nBcc: c"}`:     "one email address",
	`{"body":{"a":{"b":1,"b":2}}}`:     `"b" twice`,
	`{"items":[{},null]}`:              "items[0].id is required; items[1] must be a JSON object",
	`[]`:                               "must be a JSON object",
}

func TestDecode(t *testing.T) {
	tool, rules := tryTool(t)
	for given, want := range decoded {
		args, err := tool.Decode([]byte(given), rules)
		if string(args.Own) != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %s, %v; want %s", given, args.Own, err, want)
		}
	}
}

// FuzzDecode checks that the normal form is a fixed point, so that one call has one digest.
func FuzzDecode(f *testing.F) {
	tool, rules := tryTool(f)
	for given := range decoded {
		f.Add([]byte(given))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		first, err := tool.Decode(raw, rules)
		if err != nil {
			if !fault.Is(err, fault.InvalidArguments) {
				t.Fatalf("%q: %v", raw, err)
			}
			return
		}
		// What was erased is erased again only by name.
		again := bytes.Replace(first.Own, []byte(`"note":""`), []byte(`"clear":"note"`), 1)
		if second, err := tool.Decode(again, rules); err != nil || string(second.Own) != string(first.Own) {
			t.Fatalf("%q became %s, then %s, %v", raw, first.Own, second.Own, err)
		}
	})
}

var costaRica = time.FixedZone("CST", -6*60*60)

func TestPeriods(t *testing.T) {
	now := time.Date(2027, time.March, 1, 4, 30, 0, 0, time.UTC) // Sunday 28 February, 22:30, in Costa Rica.
	for args, want := range map[PeriodArgs]string{
		{}:                        "02-28 00:00:00 to 03-01 00:00:00",
		{Name: "yesterday"}:       "02-27 00:00:00 to 02-28 00:00:00",
		{Name: "this_week"}:       "02-22 00:00:00 to 03-01 00:00:00",
		{Name: "last_week"}:       "02-15 00:00:00 to 02-22 00:00:00",
		{Name: "this_month"}:      "02-01 00:00:00 to 03-01 00:00:00",
		{Name: "last_month"}:      "01-01 00:00:00 to 02-01 00:00:00",
		{Name: "this_quarter"}:    "01-01 00:00:00 to 03-01 00:00:00",
		{Name: "last_quarter"}:    "10-01 00:00:00 to 01-01 00:00:00",
		{Name: "this_year"}:       "01-01 00:00:00 to 03-01 00:00:00",
		{Name: "last_30_days"}:    "01-30 00:00:00 to 03-01 00:00:00",
		{StartDate: "2027-02-10"}: "02-10 00:00:00 to 03-01 00:00:00",
		{StartDate: "2027-02-10", EndDate: "2027-02-10"}:                         "02-10 00:00:00 to 02-11 00:00:00",
		{StartDate: "2027-02-10 06:00:00", EndDate: "2027-02-10T23:59:59-05:00"}: "02-10 00:00:00 to 02-10 23:00:00",
		{Name: "today", StartDate: "2027-02-10"}:                                 "not both",
		{StartDate: "10/02/2027"}:                                                "startDate must be",
		{EndDate: "2027-02-10"}:                                                  "needs a startDate",
		{StartDate: "2027-02-10", EndDate: "2027-02-30"}:                         "endDate must be",
		{StartDate: "2027-02-10", EndDate: "2027-02-09"}:                         "ends before it starts",
	} {
		period, err := args.Resolve("today", now, costaRica)
		got := period.Start.Format("01-02 15:04:05") + " to " + period.End.Format("01-02 15:04:05")
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%+v: got %s, want %s", args, got, want)
		}
	}
}

func FuzzPeriod(f *testing.F) {
	f.Add("2027-02-10", "2027-02-10 06:00:00")
	f.Add("0000-01-01", "0001-01-01T00:00:00.5+23:59")
	f.Fuzz(func(t *testing.T, start, end string) {
		period, err := PeriodArgs{StartDate: start, EndDate: end}.Resolve("today", time.Unix(1.8e9, 0), costaRica)
		if length := period.End.Sub(period.Start); err == nil && (length <= 0 || length > 1098*24*time.Hour) {
			t.Fatalf("%q to %q lasts %v", start, end, length)
		}
	})
}
