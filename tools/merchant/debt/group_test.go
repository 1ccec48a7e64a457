package debt

import (
	"slices"
	"testing"
	"time"
)

func TestOnePaymentClearsOneFailure(t *testing.T) {
	start := time.Date(2027, 1, 1, 9, 0, 0, 0, time.UTC)
	on := func(days []int) (dates []time.Time) {
		for _, n := range days {
			dates = append(dates, start.AddDate(0, 0, n))
		}
		return dates
	}
	for name, c := range map[string]struct{ declined, accepted, lateDeclines, payments, want []int }{
		"a failure":                     {declined: []int{0}, want: []int{0}},
		"its retries are the same debt": {declined: []int{0, 3, 10}, want: []int{0}},
		"a retry that works":            {declined: []int{0, 3}, accepted: []int{5}, payments: []int{5}},
		"next month is paid":            {declined: []int{0}, accepted: []int{31}, payments: []int{31}, want: []int{0}},
		"two months fail":               {declined: []int{0, 31}, want: []int{0, 31}},
		"one of the two is paid":        {declined: []int{0, 31}, payments: []int{33}, want: []int{0}},
		"an earlier payment":            {declined: []int{4}, payments: []int{1}, want: []int{4}},
		"a new failure after paying":    {declined: []int{0, 7}, payments: []int{2}, want: []int{7}},
		"accepted, and then declined":   {accepted: []int{0}, lateDeclines: []int{1}, want: []int{0}},
		"accepted, with no answer yet":  {accepted: []int{0}},
	} {
		var attempts []attempt
		for _, due := range on(c.declined) {
			attempts = append(attempts, attempt{due: due, declined: true})
		}
		for _, due := range on(c.accepted) {
			attempts = append(attempts, attempt{due: due})
		}
		seen := map[account]*activity{{}: {declines: on(c.lateDeclines), settlements: on(c.payments)}}
		var got []int
		for _, open := range unpaid(attempts, seen) {
			got = append(got, int(open.due.Sub(start)/day))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: the debts are of the days %v, want %v", name, got, c.want)
		}
	}
}
