// Package clock lets the passage of time be injected, and stores instants.
package clock

import (
	"time"
	_ "time/tzdata" // Windows has no zone database of its own.
)

// Clock tells the time.
type Clock func() time.Time

// Stamp is an instant as the database keeps it: milliseconds since 1970.
// In JSON it is RFC 3339, in UTC. Zero means "never".
type Stamp int64

// At converts a time.
func At(t time.Time) Stamp { return Stamp(t.UnixMilli()) }

// Time converts back, to UTC.
func (s Stamp) Time() time.Time { return time.UnixMilli(int64(s)).UTC() }

func (s Stamp) String() string { return s.Time().Format(time.RFC3339) }

// MarshalText makes a stamp a JSON string.
func (s Stamp) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (s *Stamp) UnmarshalText(text []byte) error {
	t, err := time.Parse(time.RFC3339, string(text))
	*s = At(t)
	return err
}

// Midnight returns the first instant of a date in zone, also where the clocks skip midnight
// or pass it twice. As in time.Date, the month and the day may be out of their ranges.
func Midnight(year int, month time.Month, day int, zone *time.Location) time.Time {
	date := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	t := time.Date(year, month, day, 0, 0, 0, 0, zone)
	offsetBegan, offsetEnds := t.ZoneBounds()
	if t.Day() != date.Day() {
		return offsetEnds // Midnight was skipped, and t is in the evening before.
	}
	if before := offsetBegan.Add(-time.Second); t.Sub(before) < 24*time.Hour && before.Day() == date.Day() {
		_, offset := before.Zone()
		return date.Add(-time.Duration(offset) * time.Second).In(zone) // t is the second midnight.
	}
	return t
}

// StartOfDay returns the instant that begins t's day in zone.
func StartOfDay(t time.Time, zone *time.Location) time.Time {
	year, month, day := t.In(zone).Date()
	return Midnight(year, month, day, zone)
}

// AddDays returns the start of the day that is n days after t's, in t's zone.
// Use it, and not AddDate, to go from midnight to midnight.
func AddDays(t time.Time, n int) time.Time {
	year, month, day := t.Date()
	return Midnight(year, month, day+n, t.Location())
}

// StartOfMonth returns the start of the month that is n months after t's, in t's zone.
func StartOfMonth(t time.Time, n int) time.Time {
	return Midnight(t.Year(), t.Month()+time.Month(n), 1, t.Location())
}

// ParseDay reads YYYY-MM-DD as the start of that day in zone.
func ParseDay(text string, zone *time.Location) (time.Time, error) {
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return time.Time{}, err
	}
	return Midnight(date.Year(), date.Month(), date.Day(), zone), nil
}

// Span is the time from Start up to, and not including, End.
type Span struct{ Start, End time.Time }

// Contains reports whether t falls in the span.
func (s Span) Contains(t time.Time) bool { return !t.Before(s.Start) && t.Before(s.End) }
