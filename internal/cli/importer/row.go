package importer

import (
	"fmt"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/internal/cli/importer/tabular"
)

// row is a line of the file that is being checked.
type row struct {
	tabular.Row
	im *Import
	// bad is set once the row has stopped the import.
	bad bool
}

func (im *Import) rows(yield func(*row) bool) {
	for _, r := range im.table.Rows {
		if !yield(&row{Row: r, im: im}) {
			return
		}
	}
}

func (r *row) text(column string) string { return lang.Label(r.Value(column).Text) }

func (r *row) located(format string, args ...any) string {
	return fmt.Sprintf("line %d: %s", r.Line, fmt.Sprintf(format, args...))
}

// problem stops the import.
func (r *row) problem(format string, args ...any) {
	r.bad = true
	r.im.problems = append(r.im.problems, r.located(format, args...))
}

// remark notes something about a row that is imported.
func (r *row) remark(format string, args ...any) {
	r.im.remarks = append(r.im.remarks, r.located(format, args...))
}

// skip leaves the row out. The reason completes "skipped, since".
func (r *row) skip(format string, args ...any) {
	r.im.Report.Skipped++
	r.remark("skipped, since "+format, args...)
}

// describe names a value, and shows it unless it could be a secret.
func (r *row) describe(column, text string) string {
	if r.im.Kind.secret || redact.HasCardNumber(text) {
		return "the " + column
	}
	return "the " + column + " " + lang.Quote(lang.Clip(text, 60))
}

// refuse stops the import for a column's value. The cause completes the sentence.
func (r *row) refuse(column string, cause error) {
	text := r.text(column)
	if text == "" {
		r.problem("the %s is missing", column)
		return
	}
	r.problem("%s %v", r.describe(column, text), cause)
}

// refuseCardNumber stops the import if text that would be stored holds a card number.
func (r *row) refuseCardNumber(column, text string) {
	if redact.HasCardNumber(text) {
		r.problem("the %s %v", column, redact.ErrCardNumber)
	}
}

// parsed returns a value in its normal form, and reports one that is bad, or missing though required.
func (r *row) parsed(column string, required bool, parse func(string) (string, error)) string {
	text := r.text(column)
	if text == "" && !required {
		return ""
	}
	normal, err := parse(text)
	if err != nil || text == "" {
		r.refuse(column, err)
	}
	return normal
}

// upTo parses free text of limited length.
func upTo(limit int) func(string) (string, error) {
	return func(text string) (string, error) {
		if lang.Clip(text, limit) != text {
			return "", fmt.Errorf("is longer than %d characters", limit)
		}
		return text, nil
	}
}

// shortened cuts text that is too long to store, and says so.
func (r *row) shortened(column, text string, limit int) string {
	if lang.Clip(text, limit) == text {
		return text
	}
	r.remark("the %s was cut to %d characters", column, limit)
	return lang.Clip(text, limit-1)
}
