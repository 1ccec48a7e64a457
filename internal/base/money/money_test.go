package money

import (
	"math/big"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"19.99": "19.99", "1.15": "1.15", "5": "5.00", "0.5": "0.50", " 007.10 ": "7.10", "9999999999.99": "9999999999.99",
		"1,000": "ambiguous", "25.000": "ambiguous", "1.000.000": "ambiguous", "12,50": "ambiguous",
		"0": "above zero", "0.00": "above zero", "-1": "above zero", "10000000000": "too large",
		"": "not a decimal", "1e3": "not a decimal", "NaN": "not a decimal", ".5": "not a decimal", "5.": "not a decimal", "+5": "not a decimal", "1 000": "not a decimal",
	} {
		amount, err := Parse(text)
		if err == nil && amount.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) = %v, %v; want %s", text, amount, err, want)
		}
	}
}

func TestScale(t *testing.T) {
	for _, c := range []struct{ amount, numerator, denominator, want int64 }{
		{100, 1, 3, 33}, {5, 1, 2, 3}, {-5, 1, 2, -3}, {7, 1, 0, 0}, {999999999999, 1 << 40, 1 << 40, 999999999999},
	} {
		if got := Amount(c.amount).Scale(c.numerator, c.denominator); got != Amount(c.want) {
			t.Errorf("%v: got %d", c, got)
		}
	}
}

// FuzzRead holds both readers to big.Rat's arithmetic.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{"19.99", "0.005", "-0.005", "1.000", "0.30000000000000004", "99999999999999999999", ".", "-", "1.2.3", "0.999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if amount, ok := Read(text); ok {
			exact, valid := new(big.Rat).SetString(text)
			if !valid || strings.Replace(exact.FloatString(2), "-0.00", "0.00", 1) != amount.String() {
				t.Fatalf("Read(%q) = %v", text, amount)
			}
		}
		if amount, err := Parse(text); err == nil {
			exact, valid := new(big.Rat).SetString(strings.TrimSpace(text))
			if !valid || exact.Cmp(big.NewRat(int64(amount), 100)) != 0 || amount <= 0 {
				t.Fatalf("Parse(%q) = %v", text, amount)
			}
		}
	})
}

func TestGrouped(t *testing.T) {
	for amount, want := range map[Amount]string{5: "0,05", 999_99: "999,99", -100_00: "-100,00", -1000_00: "-1 000,00", 1234567_89: "1 234 567,89"} {
		if got := amount.Grouped(" ", ","); got != want {
			t.Errorf("%s is grouped as %s, want %s", amount, got, want)
		}
	}
}
