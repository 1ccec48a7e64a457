package subscription

import "testing"

func TestOnePeriodLater(t *testing.T) {
	for _, c := range []struct{ frequency, from, want string }{
		{"monthly", "2027-02-25", "2027-03-25"},
		{"monthly", "2027-01-31", "2027-02-28"},
		{"quarterly", "2027-11-30", "2028-02-29"},
		{"weekly", "2027-12-28", "2028-01-04"},
		{"unheard of", "2027-03-01", "2027-04-01"},
		{"monthly", "", ""},
	} {
		if got := FrequencyOf(c.frequency).After(c.from); got != c.want {
			t.Errorf("%s after %q is %q, want %q", c.frequency, c.from, got, c.want)
		}
	}
}
