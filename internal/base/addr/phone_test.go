package addr_test

import (
	"testing"

	"tilopay-mcp/internal/base/addr"
)

func TestParsePhone(t *testing.T) {
	t.Parallel()
	const mobile, fixed = true, false
	for _, c := range []struct {
		text, country, want string
		mobile              bool
	}{
		{"8888-7777", "CR", "+50688887777", mobile},
		{"2222-4444", "CR", "+50622224444", fixed},
		{"(506) 8888 7777", "CR", "+50688887777", mobile},
		{"(+506) 8888.7777", "PA", "+50688887777", mobile},
		{"0050688887777", "GT", "+50688887777", mobile},
		{"0050688887777", "DO", "+50688887777", mobile},
		{"\u202a+506 8888\u20117777\u202c", "CR", "+50688887777", mobile},
		{"50612345", "CR", "+50650612345", mobile},
		{"6123-4567", "PA", "+50761234567", mobile},
		{"212-3456", "PA", "+5072123456", fixed},
		{"1 (809) 555-0100", "DO", "+18095550100", mobile},
		{"+52 1 55 1234 5678", "CR", "+525512345678", mobile},
		{"+34 612 345 678", "CR", "+34612345678", mobile},
		{"612345678", "ES", "+34612345678", mobile},
		{"9 518 1234", "CW", "+59995181234", mobile},
		{"+599 318 1234", "CW", "+5993181234", mobile},
		{"+599 9 518 1234", "BQ", "+59995181234", mobile},
	} {
		want := addr.Phone{E164: c.want, Mobile: c.mobile}
		if got, err := addr.ParsePhone(c.text, c.country); got != want {
			t.Errorf("ParsePhone(%q, %s) = %v, %v; want %v", c.text, c.country, got, err, want)
		}
	}
}

func TestWhatIsNoPhoneNumber(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"", "+", "00", "+0123456789", "8888777", "+506 8888 777", "3055550100", "1234-5678", "+506 1111 2222", "1-1234-0567",
		"8888-7777 / 7000-0000", "8888 7777 ext 2", "5.0689E+10", "8888 GYMS", "4111 1111 1111 1111", "2026-03-15 10",
	} {
		if got, err := addr.ParsePhone(text, "CR"); err == nil {
			t.Errorf("ParsePhone(%q) = %v", text, got)
		}
	}
}
