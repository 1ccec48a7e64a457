package reports

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"tilopay-mcp/tools"
)

func TestWhatAPeriodIsComparedWith(t *testing.T) {
	t.Parallel()
	havana, err := time.LoadLocation("America/Havana") // Its clocks skip the midnight of 8 March 2026.
	if err != nil {
		t.Fatal(err)
	}
	const minute = "2006-01-02 15:04"
	for _, c := range []struct {
		now, period string
		lastYear    bool
		want        string
	}{
		{"", "last_month", false, "2026-11-01 00:00 to 2026-12-01 00:00, 30.00"},
		{"", "last_month", true, "2025-12-01 00:00 to 2026-01-01 00:00, 31.00"},
		{"", "this_quarter", false, "2026-10-01 00:00 to 2026-10-20 12:00, 19.50"},
		{"", "last_quarter", false, "2026-07-01 00:00 to 2026-10-01 00:00, 92.00"},
		{"", "this_year", false, "2026-01-01 00:00 to 2026-01-20 12:00, 19.50"},
		{"", "last_year", false, "2025-01-01 00:00 to 2026-01-01 00:00, 365.00"},
		{"", "last_year", true, "2025-01-01 00:00 to 2026-01-01 00:00, 365.00"},
		{"", "last_week", true, "2026-01-12 00:00 to 2026-01-19 00:00, 7.00"},
		{"", "last_30_days", false, "2026-11-22 00:00 to 2026-12-21 12:00, 29.50"},
		{"", "2026-04-01 2026-04-30", false, "2026-03-01 00:00 to 2026-04-01 00:00, 31.00"},
		{"", "2026-03-01 2026-04-30", false, "2026-01-01 00:00 to 2026-03-01 00:00, 59.00"},
		{"", "2027-01-01 2027-01-31", false, "2026-12-01 00:00 to 2026-12-20 12:00, 19.50"},
		{"", "2026-12-01 2026-12-10", false, "2026-11-21 00:00 to 2026-12-01 00:00, 10.00"},
		{"", "2025-01-01 2026-01-01", true, "overlaps"},
		{"2027-05-31 12:00", "this_quarter", false, "2027-01-01 00:00 to 2027-03-01 00:00, 59.00"},
		{"2027-03-09 12:00", "yesterday", true, "2026-03-08 01:00 to 2026-03-09 00:00, 1.00"},
		{"2028-03-01 12:00", "yesterday", true, "2027-02-28 00:00 to 2027-03-01 00:00, 1.00"},
		{"2028-02-29 12:00", "yesterday", true, "2027-02-28 00:00 to 2027-03-01 00:00, 1.00"},
		{"2028-02-29 12:00", "today", true, "2027-02-28 00:00 to 2027-02-28 12:00, 0.50"},
		{"2029-03-01 12:00", "last_month", true, "2028-02-01 00:00 to 2028-03-01 00:00, 29.00"},
	} {
		now, err := time.ParseInLocation(minute, cmp.Or(c.now, "2027-01-20 12:00"), havana)
		if err != nil {
			t.Fatal(err)
		}
		asked := tools.PeriodArgs{Name: c.period}
		if start, end, dated := strings.Cut(c.period, " "); dated {
			asked = tools.PeriodArgs{StartDate: start, EndDate: end}
		}
		period, err := asked.Resolve("", now, havana)
		if err != nil {
			t.Fatal(err)
		}
		_, previous, err := spansToCompare(period, now, c.lastYear)
		got := fmt.Sprintf("%s to %s, %s %v",
			previous.Start.Format(minute), previous.End.Format(minute), daysIn(previous), err)
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
