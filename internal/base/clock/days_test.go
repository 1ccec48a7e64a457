package clock_test

import (
	"testing"
	"time"

	"tilopay-mcp/internal/base/clock"
)

// Havana and Santiago skip midnight in spring, Havana passes it twice in autumn, and Beirut is east of Greenwich.
func TestEveryDayStartsWhereTheOneBeforeEnds(t *testing.T) {
	for _, name := range []string{"America/Havana", "America/Santiago", "Asia/Beirut", "America/Costa_Rica", "UTC"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		start := clock.Midnight(2026, time.January, 1, zone)
		for n := range 730 {
			want := time.Date(2026, time.January, 1+n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
			if start.Format(time.DateOnly) != want || start.Add(-time.Second).Format(time.DateOnly) == want {
				t.Fatalf("in %s, %s starts at %s", name, want, start)
			}
			parsed, _ := clock.ParseDay(want, zone)
			if noon := start.Add(12 * time.Hour); !clock.StartOfDay(noon, zone).Equal(start) || !parsed.Equal(start) {
				t.Fatalf("in %s, %s has several starts", name, want)
			}
			start = clock.AddDays(start, 1)
		}
	}
}
