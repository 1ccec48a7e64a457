package lang_test

import (
	"testing"

	"tilopay-mcp/internal/base/lang"
)

func TestLabelKeepsAJoinerOnlyWithinAnEmoji(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"Delantal  👩\u200d🍳\n":        "Delantal 👩\u200d🍳",
		"👩🏽\u200d🍳 \u202eA":           "👩🏽\u200d🍳 A",
		"A\u200dB\u200d\u200d🍳\u200d": "A B 🍳",
	} {
		got := lang.Label(text)
		if got != want {
			t.Errorf("Label(%q) = %q, want %q", text, got, want)
		}
		if lang.Fold(got) != lang.Fold(lang.OneLine(text)) {
			t.Errorf("%q is not found by its OneLine", got)
		}
	}
}
