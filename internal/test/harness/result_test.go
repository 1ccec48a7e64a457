package harness

import "testing"

type witness struct {
	testing.TB
	failed bool
}

func (w *witness) Fatalf(string, ...any) { w.failed = true }

func TestIsFailsOnAMistypedPath(t *testing.T) {
	for path, fails := range map[string]bool{
		"blank": false, "replayed": false, "observed.warning": false,
		"status": true, "replayd": true, "observd.warning": true, "items.0.status": true,
	} {
		w := &witness{TB: t}
		Parse(w, `{"status":"done","blank":"","observed":{},"items":[]}`).Is(path, "")
		if w.failed != fails {
			t.Errorf("Is(%q, \"\") failed: %t, want %t", path, w.failed, fails)
		}
	}
}
