package console

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"tilopay-mcp/internal/base/lang"
)

// Dialogue talks with a merchant in their language.
type Dialogue struct {
	Console
	Language lang.Language
}

// Text formats a message in the merchant's language.
func (d Dialogue) Text(english, spanish string, args ...any) string {
	return lang.T(english, spanish, args...).In(d.Language)
}

// Tell prints a paragraph.
func (d Dialogue) Tell(english, spanish string, args ...any) {
	d.Paragraph("", d.Text(english, spanish, args...))
}

// Detail prints the technical cause of what has just been told.
func (d Dialogue) Detail(err error) {
	d.Paragraph("  ", d.Text("Detail: %s", "Detalle técnico: %s", Cause(err)))
}

// Cause is an error without its closing advice, for a command that gives its own.
func Cause(err error) string {
	text := lang.OneLine(err.Error())
	if end := strings.LastIndex(text, "). "); end >= 0 {
		return text[:end+1]
	}
	return text
}

// Question asks for one line of text.
type Question struct {
	Label lang.Text
	// Usual is the answer that Enter alone gives.
	Usual string
	// Valid, if set, refuses some answers. Advice then says what is wanted.
	Valid  func(answer string) bool
	Advice lang.Text
}

// Input asks until the answer is valid.
func (d Dialogue) Input(ctx context.Context, question Question) (string, error) {
	prompt := question.Label.In(d.Language)
	if question.Usual != "" {
		prompt += " [" + lang.OneLine(question.Usual) + "]"
	}
	for {
		answer, err := d.Ask(ctx, prompt+": ", false)
		if err != nil {
			return "", err
		}
		answer = cmp.Or(answer, question.Usual)
		if question.Valid == nil || question.Valid(answer) {
			return answer, nil
		}
		d.Paragraph("  ", question.Advice.In(d.Language))
	}
}

// Secret asks, without echo, until there is an answer.
func (d Dialogue) Secret(ctx context.Context, label lang.Text) (answer string, err error) {
	for answer == "" && err == nil {
		answer, err = d.Ask(ctx, label.In(d.Language)+": ", true)
	}
	return answer, err
}

// Between accepts the whole numbers of a range.
func Between(least, most int) func(string) bool {
	return func(answer string) bool {
		n, err := strconv.Atoi(answer)
		return err == nil && least <= n && n <= most
	}
}

// Choose offers a numbered list, and returns the index of the choice. With a usual one of -1, Enter picks none.
func (d Dialogue) Choose(ctx context.Context, usual int, options ...lang.Text) (int, error) {
	for i, option := range options {
		d.Say("  %d) %s", i+1, option.In(d.Language))
	}
	suggested := ""
	if usual >= 0 {
		suggested = strconv.Itoa(usual + 1)
	}
	answer, err := d.Input(ctx, Question{
		Label:  lang.T("Number", "Número"),
		Usual:  suggested,
		Valid:  Between(1, len(options)),
		Advice: lang.T("Type a number from 1 to %d.", "Escriba un número del 1 al %d.", len(options)),
	})
	if err != nil {
		return 0, err
	}
	number, err := strconv.Atoi(answer)
	return number - 1, err
}

// Yes asks a question whose answer is no unless the merchant says otherwise.
func (d Dialogue) Yes(ctx context.Context, english, spanish string, args ...any) (bool, error) {
	return d.Agree(ctx, d.Text(english+" [y/N] ", spanish+" [s/N] ", args...))
}

// Path asks for a file or a folder, which may be typed or dragged into the window. No answer gives "".
func (d Dialogue) Path(ctx context.Context, label lang.Text, usual string) (string, error) {
	answer, err := d.Input(ctx, Question{Label: label, Usual: usual})
	if err != nil || answer == usual {
		return answer, err
	}
	path := unquote(runtime.GOOS, answer)
	if inHome, found := strings.CutPrefix(path, "~/"); found {
		user, err := os.UserHomeDir()
		return filepath.Join(user, inHome), err
	}
	return filepath.Abs(path)
}

// unquote undoes what a terminal does to the path of a dragged file: quotes around it, or a backslash before a space.
func unquote(goos, path string) string {
	for _, quote := range []string{`"`, `'`} {
		if len(path) > 1 && strings.HasPrefix(path, quote) && strings.HasSuffix(path, quote) {
			return strings.ReplaceAll(path[1:len(path)-1], `'\''`, `'`)
		}
	}
	if goos == "windows" {
		return path
	}
	return strings.NewReplacer(`\\`, `\`, `\`, "").Replace(path)
}
