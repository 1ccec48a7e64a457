package lang

import (
	"os/exec"
	"strings"
)

// desktopLocale asks macOS, which gives a program started from the Dock no LANG.
func desktopLocale() string {
	locale, _ := exec.Command("/usr/bin/defaults", "read", "-g", "AppleLocale").Output() // No answer means English.
	return strings.TrimSpace(string(locale))
}
