// Package desktop deals with the screen that the owner sits at: it opens a terminal
// window there, and lists the programs that are running. Each system has a file.
package desktop

import (
	"os/exec"
	"runtime"
	"time"
)

// startupGrace is long enough for a program to find that it has no screen.
const startupGrace = 400 * time.Millisecond

// Show runs something that stays on the screen. It reports a failure to appear, and does not wait for the end.
func Show(run func() error) error {
	ended := make(chan error, 1)
	go func() { ended <- run() }()
	select {
	case err := <-ended:
		return err
	case <-time.After(startupGrace):
		return nil
	}
}

// Start is Show for a program. Its output goes nowhere, since ours belongs to the protocol.
func Start(command *exec.Cmd) error {
	if runtime.GOOS == "linux" { // A client passes on no locale, and without one X programs garble accents.
		command.Env = append(command.Environ(), "LC_CTYPE=C.UTF-8")
	}
	if err := command.Start(); err != nil {
		return err
	}
	return Show(command.Wait)
}
