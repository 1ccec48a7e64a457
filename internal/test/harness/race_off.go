//go:build !race

package harness

// Race is set when the tests run under the race detector. The program is then built with it too.
const Race = false
