package ledger_test

import (
	"slices"
	"testing"
	"time"

	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/internal/tilopay/ledger"
)

func TestMovementsOfOneSecondAreOrderedByNumber(t *testing.T) {
	at := func(id string, second int64) *ledger.Movement {
		return &ledger.Movement{Row: tilopay.Row{ID: id, Date: time.Unix(second, 0)}}
	}
	movements := []*ledger.Movement{at("999", 1), at("5", 2), at("1000", 1), at("998", 1)}
	slices.SortFunc(movements, ledger.NewestFirst)
	for i, want := range []string{"5", "1000", "999", "998"} {
		if movements[i].ID != want {
			t.Errorf("movement %d is %s, want %s", i, movements[i].ID, want)
		}
	}
}
