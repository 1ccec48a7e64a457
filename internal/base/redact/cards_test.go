package redact

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

func TestCardNumbers(t *testing.T) {
	for text, want := range map[string]string{
		"card 4111 1111 1111 1111":           "card ****1111",
		"5555-5555-5555-4444.":               "****4444.",
		"3782 822463 10005":                  "****0005",
		"3782 8224 6310 005":                 "****0005",
		"30569309025904":                     "****5904",
		"2223003122003222":                   "****3222",
		"6011.1111.1111.1117":                "****1117",
		"4111\u00a01111\u00a01111\u00a01111": "****1111",
		"4111 1111\n1111 1111":               "****1111",
		"4111 – 1111 – 1111 – 1111":          "****1111",
		"visa4111111111111111":               "visa****1111",
		"INV_4111111111111111_a":             "INV_****1111_a",
		"2026 4111 1111 1111 1111":           "2026 ****1111",
		"4111 1111 1111 1111 123 12/28":      "****1111 123 12/28",
		"4111111111111111, 5555555555554444": "****1111, ****4444",
	} {
		if got := Cards(text); got != want || !HasCardNumber(text) {
			t.Errorf("%q is masked as %q, want %q", text, got, want)
		}
	}
}

// Each of these is tried with every last digit, so one of the ten passes the check of a card's.
func TestWhatIsNoCardNumber(t *testing.T) {
	for what, format := range map[string]string{
		"a timestamp":             "2026031512345%d",
		"a timestamp to the ms":   "PFC-2026031512345678%d",
		"a barcode":               "400638133393%d",
		"an IMEI":                 "35209900176148%d",
		"a German mobile":         "+491511234567%d",
		"two phones":              "2222-4444 2222-555%d",
		"a random identifier":     "9f3a411111111111111%dc07e",
		"a UUID":                  "41111111-1111-1111-1111-11111111111%d",
		"an electronic invoice":   "5061503260031011234560010000101000000001119999999%d",
		"a Costa Rican IBAN":      "CR0501520200102628406%d",
		"an IBAN in groups":       "CR05 4152 0200 1026 284%d 66",
		"a Guatemalan IBAN's end": "GT82 TRAJ 0102 4000 0012 1002 969%d",
	} {
		for digit := range 10 {
			if text := fmt.Sprintf(format, digit); HasCardNumber(text) || Cards(text) != text {
				t.Errorf("%s, %s, counts as a card", what, text)
			}
		}
	}
}

func TestExactlyOneCheckDigitMakesACard(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 7812))
	for range 500 {
		body := fmt.Sprintf("4%014d", random.Int64N(1e14))
		found := 0
		for check := range 10 {
			if HasCardNumber(fmt.Sprintf("paid with %s%d today", body, check)) {
				found++
			}
		}
		if found != 1 {
			t.Fatalf("%d check digits complete %s", found, body)
		}
	}
}

func TestOrderNumbersMadeFromTheClockAreNoCards(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 1))
	for range 2000 {
		at := time.Unix(1.7e9+random.Int64N(3e8), random.Int64N(1e9)).UTC()
		stamp := at.Format("20060102150405")
		text := fmt.Sprintf("%s %s%02d %d %d", stamp, stamp, random.IntN(100), at.UnixMilli(), at.UnixMicro())
		if HasCardNumber(text) {
			t.Fatalf("%s counts as a card", text)
		}
	}
}
