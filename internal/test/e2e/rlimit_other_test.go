//go:build !linux

package e2e

// capMemory does nothing where one process cannot limit another.
func capMemory(*rawServer, uint64) {}
