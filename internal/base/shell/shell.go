// Package shell writes commands that work when they are pasted into this computer's terminal.
//
// Messages name a command in backticks, as in `tilopay-mcp doctor`. On their way to a person or
// an agent, Program.Pasteable puts in what this computer needs: the program's path, and its flags.
package shell

import (
	"runtime"
	"strings"
	"unicode"

	"tilopay-mcp/internal/base/lang"
)

// Program says how to reach one installation from a terminal. The zero value changes nothing.
type Program struct {
	// OS is a GOOS. The shell is PowerShell on Windows, and a POSIX one elsewhere.
	OS string
	// Path is the program's file, or empty if its name alone starts it.
	Path string
	// Home is the installation's folder, or empty if that is the usual one.
	Home    string
	Sandbox bool
}

const name = "tilopay-mcp"

// commandOrQuote also matches quoted text, so that a command inside it is never matched by itself.
var commandOrQuote = lang.Pattern("`" + name + " [^`\n]+`" + `|"[^"\n]*"`)

// Pasteable completes each command in a message of this program's own. It leaves what is in
// double quotes, where messages keep others' text. Doing it twice changes nothing more.
func (p Program) Pasteable(text string) string {
	if !strings.Contains(text, "`"+name+" ") {
		return text
	}
	return commandOrQuote().ReplaceAllStringFunc(text, func(match string) string {
		arguments, isCommand := strings.CutPrefix(match, "`"+name+" ")
		if !isCommand {
			return match
		}
		arguments = strings.TrimSuffix(arguments, "`")
		return "`" + p.line(arguments) + "`"
	})
}

func (p Program) line(arguments string) string {
	words := []string{p.start()}
	if p.Home != "" && !strings.Contains(arguments, "--home ") {
		words = append(words, "--home", Quote(p.OS, p.Home))
	}
	if p.Sandbox && !strings.Contains(arguments, "--sandbox") {
		words = append(words, "--sandbox")
	}
	return strings.Join(append(words, arguments), " ")
}

func (p Program) start() string {
	if p.Path == "" {
		return name
	}
	quoted := Quote(p.OS, p.Path)
	if p.OS == "windows" && quoted != p.Path {
		return "& " + quoted // Without the call operator, PowerShell reads a quoted path as a string.
	}
	return quoted
}

// Word is Quote for this computer's shell.
func Word(text string) string { return Quote(runtime.GOOS, text) }

// Quote makes text one word of a command, with quotes only if it needs them.
func Quote(goos, text string) string {
	harmless := "/._-:"
	if goos == "windows" {
		harmless += `\`
	}
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(harmless, r)
	}
	if text != "" && !strings.ContainsFunc(text, special) {
		return text
	}
	if goos == "windows" {
		// PowerShell ends a string at a typographic quote too.
		return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(text) + "'"
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
