package money

import (
	"strings"
	"testing"

	"tilopay-mcp/internal/base/lang"
)

func TestWrittenForPeople(t *testing.T) {
	for _, c := range []struct {
		sum              any
		english, spanish string
	}{
		{Money{25000_00, "CRC"}, "₡25,000", "₡25_000"},
		{Money{1018500_50, "CRC"}, "₡1,018,500.50", "₡1_018_500,50"},
		{Money{-500_00, "CRC"}, "-₡500", "-₡500"},
		{Money{0, "CRC"}, "₡0", "₡0"},
		{Money{1250_00, "USD"}, "US$1,250.00", "US$1,250.00"},
		{Money{5, "NIO"}, "C$0.05", "C$0.05"},
		{Money{40_00, "CAD"}, "CAD_40.00", "CAD_40.00"},
		{Totals{"USD": 3_00, "CRC": 1000_50}, "₡1,000.50 and US$3.00", "₡1_000,50 y US$3.00"},
		{Totals{}, "", ""},
	} {
		spaced := strings.NewReplacer("_", fixedSpace).Replace
		want := lang.Text{EN: spaced(c.english), ES: spaced(c.spanish)}
		if got := lang.Plain(c.sum); got != want {
			t.Errorf("%v is written %q, want %q", c.sum, got, want)
		}
	}
}

// An approval is bound to its preview's text, so two sums that read alike could be swapped under it.
func TestNoTwoSumsReadAlike(t *testing.T) {
	currencies := []string{"CAD", "COP", "MXN", "SVC"}
	for currency := range symbols {
		currencies = append(currencies, currency)
	}
	for _, language := range []lang.Language{lang.English, lang.Spanish} {
		seen := map[string]Money{}
		for _, currency := range currencies {
			for _, amount := range []Amount{-25_00, 25, 25_00, 25_01, 250_00, 2500_00, 25000_00, 25000_10} {
				sum := Money{amount, currency}
				text := sum.In(language)
				if other, taken := seen[text]; taken {
					t.Errorf("%s and %s are both written %s", sum, other, text)
				}
				seen[text] = sum
			}
		}
	}
}
