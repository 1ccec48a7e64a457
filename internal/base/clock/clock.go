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

// StartOfDay returns the midnight that begins t's day in zone.
func StartOfDay(t time.Time, zone *time.Location) time.Time {
	year, month, day := t.In(zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, zone)
}

// Span is the time from Start up to, and not including, End.
type Span struct{ Start, End time.Time }

// Contains reports whether t falls in the span.
func (s Span) Contains(t time.Time) bool { return !t.Before(s.Start) && t.Before(s.End) }
