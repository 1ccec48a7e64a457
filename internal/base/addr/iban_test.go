package addr

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestPublishedIBANs(t *testing.T) {
	t.Parallel()
	for _, example := range []string{"CR05 0152 0200 1026 2840 66", "GT82TRAJ01020000001210029690", "de89-3704-0044-0532-0130-00", "GB29NWBK60161331926819", "BE68 5390 0754 7034"} {
		iban, err := ParseIBAN(example)
		if err != nil {
			t.Fatalf("%s %v", example, err)
		}
		// A number copied from a statement or a chat often has no-break spaces.
		if pasted, err := ParseIBAN(strings.ReplaceAll(example, " ", "\u00a0")); pasted != iban {
			t.Errorf("%s with no-break spaces %v", example, err)
		}
	}
}

// The check digits catch every wrong digit and every swap of neighbours.
func TestEveryTypingMistakeIsCaught(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 13616))
	for range 200 {
		account := fmt.Sprintf("0%017d", random.Int64N(1e17))
		number, _ := new(big.Int).SetString(account+"122700", 10) // C is 12 and R is 27.
		iban := fmt.Sprintf("CR%02d%s", 98-number.Mod(number, big.NewInt(97)).Int64(), account)
		if _, err := ParseIBAN(iban); err != nil {
			t.Fatalf("%s %v", iban, err)
		}
		for i := 2; i < len(iban); i++ {
			wrong, swapped := []byte(iban), []byte(iban)
			wrong[i] = '0' + (wrong[i]-'0'+1+byte(random.IntN(9)))%10
			swapped[i], swapped[i-1] = swapped[i-1], swapped[i]
			for _, typed := range []string{string(wrong), string(swapped), iban[:i] + iban[i+1:]} {
				if _, err := ParseIBAN(typed); typed != iban && (err == nil || strings.Contains(err.Error(), typed)) {
					t.Fatalf("%s for %s gave %v", typed, iban, err)
				}
			}
		}
	}
}
