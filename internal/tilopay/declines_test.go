package tilopay

import (
	"strconv"
	"strings"
	"testing"
)

// The codes that end a write as failed are pinned here, so that labelling another changes no outcome.
func TestOnlyListedCodesDecideThatNothingMoved(t *testing.T) {
	var got []string
	for code := range 2000 {
		if text := strconv.Itoa(code); Rejected(text) {
			got = append(got, text)
		}
	}
	const want = "3 5 12 13 14 25 41 43 51 54 57 58 59 61 62 63 65 82 91 95 96 97 99"
	if strings.Join(got, " ") != want {
		t.Errorf("the codes that mean a rejection are %v", got)
	}
	for code, want := range map[string]bool{"b51": true, "n7": true, "": false, "B": false, "PENDING": false} {
		if Rejected(code) != want {
			t.Errorf("Rejected(%q) = %t", code, !want)
		}
	}
}
