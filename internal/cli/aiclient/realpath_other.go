//go:build !windows

package aiclient

// realPath has nothing to undo where every program sees the same folders.
func realPath(program string) string { return program }
