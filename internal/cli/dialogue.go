package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"tilopay-mcp/internal/base/lang"
)

// dialogue talks with a merchant in their language.
type dialogue struct {
	*app
	language lang.Language
}

// dialogue uses the language that was set or, failing that, the system's.
func (a *app) dialogue(ctx context.Context) dialogue {
	rules, _ := a.settings(ctx, "") // The command itself reports records that cannot be read.
	return dialogue{a, cmp.Or(rules.Language, lang.System())}
}

func (d dialogue) text(english, spanish string, args ...any) string {
	return lang.T(english, spanish, args...).In(d.language)
}

// tell prints a paragraph.
func (d dialogue) tell(english, spanish string, args ...any) {
	d.paragraph("", d.text(english, spanish, args...))
}

// input asks until check accepts the answer. Enter alone gives the usual one.
func (d dialogue) input(ctx context.Context, label lang.Text, usual string, check func(string) error) (string, error) {
	question := label.In(d.language)
	if usual != "" {
		question += " [" + lang.OneLine(usual) + "]"
	}
	for {
		answer, err := d.ask(ctx, question+": ", false)
		if err != nil {
			return "", err
		}
		answer = cmp.Or(answer, usual)
		if err = check(answer); err == nil {
			return answer, nil
		}
		d.paragraph("  ", err.Error())
	}
}

// hint turns any failure of check into advice in the merchant's language.
func (d dialogue) hint(advice lang.Text, check func(string) error) func(string) error {
	return func(answer string) error {
		if check(answer) != nil {
			return errors.New(advice.In(d.language))
		}
		return nil
	}
}

// secret asks, without echo, until there is an answer.
func (d dialogue) secret(ctx context.Context, label lang.Text) (answer string, err error) {
	for answer == "" && err == nil {
		answer, err = d.ask(ctx, label.In(d.language)+": ", true)
	}
	return answer, err
}

// number reads a whole number in a range.
func number(text string, least, most int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("not a number from %d to %d", least, most)
	}
	return n, nil
}

// choose offers a numbered list, and returns the index of the choice.
func (d dialogue) choose(ctx context.Context, usual int, options ...lang.Text) (int, error) {
	for i, option := range options {
		d.say("  %d) %s", i+1, option.In(d.language))
	}
	var chosen int
	_, err := d.input(ctx, lang.T("Number", "Número"), strconv.Itoa(usual+1),
		d.hint(lang.T("Type a number from 1 to %d.", "Escriba un número del 1 al %d.", len(options)), func(answer string) (err error) {
			chosen, err = number(answer, 1, len(options))
			return err
		}))
	return chosen - 1, err
}

// yes asks a question whose answer is no unless the merchant says otherwise.
func (d dialogue) yes(ctx context.Context, english, spanish string, args ...any) (bool, error) {
	return d.agree(ctx, d.text(english+" [y/N] ", spanish+" [s/N] ", args...))
}

// shellWord quotes a path that the merchant may paste into a terminal.
func shellWord(path string) string {
	if strings.ContainsAny(path, " '&()") {
		return `"` + path + `"`
	}
	return path
}
