package tabular_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/cli/importer/tabular"
)

func TestAmount(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		text    string
		decimal rune
		want    string
	}{
		{"4500", 0, "4500.00"}, {"4500,5", 0, "4500.50"}, {"4.500,50", 0, "4500.50"}, {"4,500.50", 0, "4500.50"}, {"4\u00a0500,50", 0, "4500.50"},
		{"1.250.000", 0, "1250000.00"}, {"1'250'000", 0, "1250000.00"}, {"12.5000", 0, "12.50"}, {"$.50", 0, "0.50 $"}, {"Q.50", 0, "50.00 GTQ"},
		{"₡ 4 500", 0, "4500.00 CRC"}, {"19,99 usd", 0, "19.99 USD"}, {"B/.10.00", 0, "10.00 PAB"},
		{"1.234", ',', "1234.00"}, {"25,000", '.', "25000.00"}, {"1.230", '.', "1.23"},
		{"1.234", 0, "is ambiguous"}, {"₡25,000", 0, "is ambiguous"}, {"1.234", '.', "has more than two"}, {"1234.567", 0, "has more than two"},
		{"12.50", ',', "has its separators"}, {"1,23,4", 0, "has its separators"}, {"10 20", 0, "has its separators"}, {"1.,5", 0, "has its separators"},
		{"1,5 0", 0, "has its separators"}, {"1..234", 0, "has its separators"},
		{"-5", 0, "must be above"}, {"(5)", 0, "must be above"}, {"0,00", 0, "must be above"},
		{"1e3", 0, "is not an"}, {"10-20", 0, "is not an"}, {"5 mil", 0, "is not an"}, {"10%", 0, "is not an"}, {"gratis", 0, "is not an"},
	} {
		amount, currencies, err := tabular.Cell{Text: c.text}.Amount(c.decimal)
		got := strings.TrimSpace(amount.String() + " " + strings.Join(currencies, " "))
		if err != nil {
			got = err.Error()[:min(len(c.want), len(err.Error()))]
		}
		if got != c.want {
			t.Errorf("%q with the mark %q: got %s (%v), want %s", c.text, c.decimal, got, err, c.want)
		}
	}
}

// However an amount is written, it is read right or, only if no mark is given, refused as ambiguous.
func TestAmountIsNeverMisread(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		want := money.Amount(1+random.Int64N(1<<(1+random.IntN(26)))) * []money.Amount{1, 10, 100}[random.IntN(3)]
		marks := []string{".,", ",.", ". ", ", ", ".", ","}[random.IntN(6)]
		text, cents, _ := strings.Cut(want.String(), ".")
		for at := len(text) - 3; at > 0; at -= 3 {
			text = text[:at] + marks[1:] + text[at:]
		}
		if cents != "00" || random.IntN(2) == 0 {
			text += marks[:1] + cents
		}
		for _, decimal := range []rune{0, rune(marks[0])} {
			got, _, err := tabular.Cell{Text: text}.Amount(decimal)
			if got != want && (decimal != 0 || err == nil || !strings.Contains(err.Error(), "ambiguous")) {
				t.Fatalf("%q with the mark %q: got %s (%v), want %s", text, decimal, got, err, want)
			}
		}
	}
}
