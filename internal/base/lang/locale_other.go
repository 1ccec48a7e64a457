//go:build !windows && !darwin

package lang

// desktopLocale has nothing to add where the environment names the locale.
func desktopLocale() string { return "" }
