package tools

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
)

var periodNames = []string{
	"today", "yesterday", "this_week", "last_week", "this_month", "last_month", "last_30_days",
	"this_quarter", "last_quarter", "this_year", "last_year",
}

// maxYears bounds a period.
const maxYears = 3

// PeriodArgs are the arguments that choose a period.
type PeriodArgs struct {
	Name        string `json:"period,omitempty"`
	StartDate   string `json:"startDate,omitempty"`
	EndDate     string `json:"endDate,omitempty"`
	IncludeTest bool   `json:"include_test,omitempty"`
}

// Period is a resolved period. Its times are in the merchant's zone.
type Period struct {
	clock.Span
	// Name is empty for a period given by dates.
	Name        string
	IncludeTest bool
}

// MarshalJSON gives the range in local time, with both ends included.
func (p Period) MarshalJSON() ([]byte, error) {
	lastSecond := p.End.Add(-time.Second)
	return json.Marshal(struct {
		Start string `json:"start"`
		End   string `json:"end"`
		Zone  string `json:"timezone"`
	}{p.Start.Format(time.DateTime), lastSecond.Format(time.DateTime), p.Start.Location().String()})
}

// Resolve turns the arguments into a period.
// Weeks start on Monday, and a period that is still running ends with today.
func (a PeriodArgs) Resolve(fallback string, now time.Time, zone *time.Location) (Period, error) {
	today := clock.StartOfDay(now, zone)
	if a.StartDate == "" && a.EndDate == "" {
		name := cmp.Or(a.Name, fallback)
		return Period{Span: namedSpan(name, today), Name: name, IncludeTest: a.IncludeTest}, nil
	}
	span, err := a.datedSpan(today, zone)
	if err != nil {
		return Period{}, fault.New(fault.InvalidArguments, "%v", err)
	}
	return Period{Span: span, IncludeTest: a.IncludeTest}, nil
}

func (a PeriodArgs) datedSpan(today time.Time, zone *time.Location) (clock.Span, error) {
	const forms = "must be YYYY-MM-DD (a local day), YYYY-MM-DD HH:MM:SS (UTC) or RFC 3339"
	if a.Name != "" {
		return clock.Span{}, errors.New("give period, or startDate and endDate, but not both")
	}
	if a.StartDate == "" {
		return clock.Span{}, errors.New("endDate needs a startDate; for one day, give the same date in both")
	}
	first, ok := parseMoment(a.StartDate, zone)
	if !ok {
		return clock.Span{}, errors.New("startDate " + forms)
	}
	last, ok := parseMoment(cmp.Or(a.EndDate, today.Format(time.DateOnly)), zone)
	if !ok {
		return clock.Span{}, errors.New("endDate " + forms)
	}
	if !last.End.After(first.Start) {
		return clock.Span{}, errors.New("the period ends before it starts; check startDate and endDate")
	}
	if last.End.After(first.Start.AddDate(maxYears, 0, 1)) {
		return clock.Span{}, fmt.Errorf("the period is longer than the limit of %d years; ask for it in parts",
			maxYears)
	}
	return clock.Span{Start: first.Start, End: last.End}, nil
}

func namedSpan(name string, today time.Time) clock.Span {
	tomorrow := clock.AddDays(today, 1)
	sinceMonday := (int(today.Weekday()) + 6) % 7
	monday := clock.AddDays(today, -sinceMonday)
	first := clock.StartOfMonth(today, 0)
	quarter := clock.StartOfMonth(today, -int(today.Month()-1)%3)
	year := clock.StartOfMonth(today, -int(today.Month()-1))
	switch name {
	case "yesterday":
		return clock.Span{Start: clock.AddDays(today, -1), End: today}
	case "this_week":
		return clock.Span{Start: monday, End: tomorrow}
	case "last_week":
		return clock.Span{Start: clock.AddDays(monday, -7), End: monday}
	case "this_month":
		return clock.Span{Start: first, End: tomorrow}
	case "last_month":
		return clock.Span{Start: clock.StartOfMonth(today, -1), End: first}
	case "this_quarter":
		return clock.Span{Start: quarter, End: tomorrow}
	case "last_quarter":
		return clock.Span{Start: clock.StartOfMonth(quarter, -3), End: quarter}
	case "this_year":
		return clock.Span{Start: year, End: tomorrow}
	case "last_year":
		return clock.Span{Start: clock.StartOfMonth(year, -12), End: year}
	case "last_30_days":
		return clock.Span{Start: clock.AddDays(tomorrow, -30), End: tomorrow}
	}
	return clock.Span{Start: today, End: tomorrow}
}

// parseMoment returns the day or the second that text names.
func parseMoment(text string, zone *time.Location) (clock.Span, bool) {
	if day, err := clock.ParseDay(text, zone); err == nil {
		return clock.Span{Start: day, End: clock.AddDays(day, 1)}, true
	}
	for _, layout := range []string{time.DateTime, time.RFC3339} {
		if t, err := time.Parse(layout, text); err == nil {
			t = t.Truncate(time.Second).In(zone)
			return clock.Span{Start: t, End: t.Add(time.Second)}, true
		}
	}
	return clock.Span{}, false
}
