package operators

import (
	"math/rand/v2"
	"testing"

	"tilopay-mcp/internal/base/money"
)

// Whatever sum a change of caps newly lets through, the change must count as widening.
func TestLooserCapsAlwaysWiden(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	currencies := []string{"USD", "CRC", "GTQ"}
	caps := func() money.Totals {
		limits := money.Totals{}
		for _, currency := range currencies[:2] {
			if limit := random.IntN(3); limit > 0 {
				limits[currency] = money.Amount(limit)
			}
		}
		return limits
	}
	for range 5000 {
		before, after := New("ana"), New("ana")
		before.CapCall, before.CapDay, after.CapCall, after.CapDay = caps(), caps(), caps(), caps()
		for _, currency := range currencies {
			sum, used := money.Totals{currency: money.Amount(1 + random.IntN(3))}, money.Totals{currency: money.Amount(random.IntN(3))}
			if before.CheckCaps(sum, used) != nil && after.CheckCaps(sum, used) == nil && !after.Widens(before.Access) {
				t.Fatalf("%+v to %+v lets %v through after %v", before.Access, after.Access, sum, used)
			}
		}
		if before.Widens(before.Access) {
			t.Fatalf("%+v widens itself", before.Access)
		}
	}
}
