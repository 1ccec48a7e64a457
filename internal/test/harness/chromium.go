package harness

import (
	"os/exec"
	"testing"
)

// Chromium returns the browser's path, and requires it.
func Chromium(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Require(t, false, "Chromium on the PATH")
	return ""
}
