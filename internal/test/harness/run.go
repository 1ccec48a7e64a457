package harness

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Command prepares a run of the program.
func (w *World) Command(args ...string) *exec.Cmd {
	command := exec.Command(w.binary, slices.Concat(w.flags, args)...)
	command.Env = slices.Clone(w.Env)
	command.Dir = filepath.Dir(w.Home)
	return command
}

// Output is what a command printed.
type Output struct {
	t              testing.TB
	Stdout, Stderr string
	Status         int
}

// Run runs a command to its end.
func (w *World) Run(args ...string) Output {
	w.T.Helper()
	return w.RunWith("", args...)
}

// RunWith is Run with standard input.
func (w *World) RunWith(stdin string, args ...string) Output {
	w.T.Helper()
	var stdout, stderr strings.Builder
	command := w.Command(args...)
	command.Stdin = strings.NewReader(stdin)
	command.Stdout = &stdout
	command.Stderr = &stderr
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		w.Check(err)
	}
	if args[0] != "codes" {
		_, _ = w.Write([]byte(stdout.String() + stderr.String()))
	}
	return Output{w.T, stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// Succeeds ends the test unless the command exited with 0 and printed each of the texts.
func (o Output) Succeeds(texts ...string) Output {
	o.t.Helper()
	return o.Exits(0, texts...)
}

// Exits ends the test unless the command had this status and printed each of the texts.
func (o Output) Exits(status int, texts ...string) Output {
	o.t.Helper()
	missing := slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(o.Stdout+o.Stderr, text) })
	if o.Status != status || missing {
		o.t.Fatalf("got status %d, want %d with %q\nstdout: %s\nstderr: %s",
			o.Status, status, texts, o.Stdout, o.Stderr)
	}
	return o
}

// JSON reads standard output as a Result.
func (o Output) JSON() Result {
	o.t.Helper()
	return Parse(o.t, o.Stdout)
}
