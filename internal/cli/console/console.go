// Package console prints for a person at a terminal, and asks them questions.
package console

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/shell"
)

// Console is the program's standard streams.
type Console struct {
	In       *os.File
	Out, Err io.Writer
	// Scrub takes secrets out of a text.
	Scrub func(string) string
	// Program completes the commands that a text names.
	Program shell.Program
}

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Attended reports whether a person is at the keyboard and the screen.
func (c Console) Attended() bool { return IsTerminal(c.In) && IsTerminal(c.Out) }

// Safe is Inert for a message of this program's own, whose commands it makes pasteable.
func (c Console) Safe(text string) string { return c.Inert(c.Program.Pasteable(text)) }

// Inert makes anyone's text fit for a terminal: no secrets and no escape sequences.
func (c Console) Inert(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, c.Scrub(text))
}

// Say prints a line.
func (c Console) Say(format string, args ...any) {
	fmt.Fprintln(c.Out, c.Safe(fmt.Sprintf(format, args...)))
}

// Paragraph prints text that hangs from a label. On a terminal it breaks lines between words, and gives each
// command a line of its own: a backtick or a full stop that is copied with it changes what the shell does.
func (c Console) Paragraph(label, text string) {
	indent := strings.Repeat(" ", utf8.RuneCountInString(label))
	for line := range strings.SplitSeq(c.Safe(text), "\n") {
		rows := []string{line}
		if IsTerminal(c.Out) {
			rows = wrap(line, min(c.Width(), 100)-len(indent))
		}
		for _, row := range rows {
			fmt.Fprintln(c.Out, strings.TrimRight(label+row, " "))
			label = indent
		}
	}
}

// wrap breaks one line of a paragraph into rows.
func wrap(line string, width int) []string {
	at := command().FindStringSubmatchIndex(line)
	if at == nil {
		return Fill(words().FindAllString(line, -1), " ", width)
	}
	var rows []string
	if before := line[:at[0]]; before != "" {
		rows = wrap(before, width)
	}
	rows = append(rows, "  "+line[at[2]:at[3]])
	if after := line[at[1]:]; after != "" {
		rows = append(rows, wrap(after, width)...)
	}
	return rows
}

// command matches one of the program's commands, after Safe, with the punctuation that follows it.
var command = lang.Pattern("`((?:(?:& )?'[^`]*|[^` ]*)tilopay-mcp[^`]*)`[.,;]?")

var words = lang.Pattern("(?:`[^`]*`|[^ ])+")

// Fill joins pieces into lines narrower than width, and never splits one. There is always a line.
func Fill(pieces []string, separator string, width int) []string {
	lines := []string{""}
	for i, piece := range pieces {
		last := &lines[len(lines)-1]
		switch {
		case i == 0:
			*last = piece
		case utf8.RuneCountInString(*last+separator+piece) < width:
			*last += separator + piece
		default:
			lines = append(lines, piece)
		}
	}
	return lines
}

const unlimited = 1 << 16

// Width is the terminal's. Where there is none, or it does not tell, there is no limit.
func (c Console) Width() int {
	file, ok := c.Out.(*os.File)
	if !ok {
		return unlimited
	}
	columns, _, err := term.GetSize(int(file.Fd()))
	if err != nil || columns <= 0 {
		return unlimited
	}
	return columns
}

// Progress draws a counter on a terminal's standard error, and clears it at the end.
func (c Console) Progress(done, total int) {
	switch {
	case !IsTerminal(c.Err):
	case done < total:
		fmt.Fprintf(c.Err, "\r\x1b[K%d of %d", done, total)
	default:
		fmt.Fprint(c.Err, "\r\x1b[K")
	}
}
