package reports

import (
	"iter"
	"time"

	"tilopay-mcp/internal/base/clock"
)

// civilDay is a date in the merchant's zone, as days since 1970.
type civilDay int64

const secondsPerDay = 24 * 60 * 60

func dayOf(t time.Time, zone *time.Location) (day civilDay, hour int) {
	_, offset := t.In(zone).Zone()
	wall := t.Unix() + int64(offset)
	return civilDay(wall / secondsPerDay), int(wall % secondsPerDay / 3600)
}

// date is the day's midnight, in UTC.
func (d civilDay) date() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

// weekday counts from Monday. 1970 began on a Thursday.
func (d civilDay) weekday() int { return int(d+3) % 7 }

// daysOf yields the local days that a span touches.
func daysOf(span clock.Span) iter.Seq[civilDay] {
	first, _ := dayOf(span.Start, span.Start.Location())
	last, _ := dayOf(span.End.Add(-time.Second), span.Start.Location())
	return func(yield func(civilDay) bool) {
		for day := first; day <= last && yield(day); day++ {
		}
	}
}
