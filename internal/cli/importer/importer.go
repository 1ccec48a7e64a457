// Package importer loads contacts, products and saved cards from a merchant's spreadsheet.
//
// Every row is checked before any is imported, and a row that is there already
// adds nothing, so the remedy for any failure is to run the same import again.
package importer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/internal/cli/importer/tabular"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/addressbook"
)

// Kind is one of the things that can be imported.
type Kind struct {
	Name string
	// Tool is the one whose permission the import needs, and under which it is audited.
	Tool    string
	columns []tabular.Column
	check   func(context.Context, *tools.Env, *Import) error
	// hint goes with an error about the file as a whole.
	hint string
	// secret keeps every value out of errors, since a token may be in the wrong column.
	secret bool
}

// Kinds lists what can be imported.
func Kinds() []Kind { return []Kind{contacts(), products(), cards()} }

// Import is one file on its way in.
type Import struct {
	Kind Kind
	Path string
	tabular.Options
	// Decimal is the decimal mark of prices, or zero if it is not given. Currency is that of prices that name none.
	Decimal  rune
	Currency string

	// Report and Parts are set by Check.
	Report Report
	Parts  []Part

	table    *tabular.Table
	problems []string
}

// Part plans a share of an import that is carried out as one write.
type Part func(context.Context, *tools.Env) (*tools.Plan, error)

// Report says what an import does.
type Report struct {
	Sheet string `json:"sheet,omitempty"`
	Rows  int    `json:"rows"`
	addressbook.Saved
	Skipped int `json:"skipped"`
	// Columns gives the file's title for each thing that was read.
	Columns map[string]string `json:"columns"`
	Ignored []string          `json:"ignored_columns,omitempty"`
	// Notes explain the first skipped rows, and Sample shows how the first new ones were read.
	Notes  []string `json:"notes,omitempty"`
	Sample []any    `json:"sample,omitempty"`
}

const (
	maxListed  = 50
	sampleSize = 5
)

// Check reads the file and tests every row, changing nothing. Its plan has no steps.
func (im *Import) Check(ctx context.Context, env *tools.Env) (_ *tools.Plan, err error) {
	if im.table, err = tabular.Read(im.Path, im.Kind.columns, im.Options); err != nil {
		return nil, fault.New(fault.InvalidArguments, "%v%s", err, im.Kind.hint)
	}
	if len(im.table.Rows) == 0 {
		return nil, fault.New(fault.InvalidArguments, "the file has a header and no rows under it")
	}
	im.Report = Report{Sheet: im.table.Sheet, Rows: len(im.table.Rows), Columns: map[string]string{}}
	for _, column := range im.Kind.columns {
		if title := im.table.Title(column.Name); title != "" {
			im.Report.Columns[column.Name] = title
		}
	}
	im.Report.Ignored = slices.DeleteFunc(im.table.Ignored(), redact.HasCardNumber)
	if err := im.Kind.check(ctx, env, im); err != nil {
		return nil, err
	}
	if count := len(im.problems); count > 0 {
		if count > maxListed {
			im.problems = append(im.problems[:maxListed], fmt.Sprintf("and %d more", count-maxListed))
		}
		return nil, fault.New(fault.InvalidArguments, "correct the file and import it again.\n%s", strings.Join(im.problems, "\n"))
	}
	return &tools.Plan{}, nil
}

func (im *Import) resource() tools.Resource { return tools.Resource{Kind: "import", ID: im.Kind.Name} }

// atOnce makes the whole import one transaction.
func (im *Import) atOnce(effect tools.Local) {
	if im.Report.Added+im.Report.Updated > 0 {
		im.Parts = []Part{func(context.Context, *tools.Env) (*tools.Plan, error) {
			return &tools.Plan{Resource: im.resource(), Steps: []tools.Step{{Effect: effect}}}, nil
		}}
	}
}

func (im *Import) sample(item any) {
	if len(im.Report.Sample) < sampleSize {
		im.Report.Sample = append(im.Report.Sample, item)
	}
}

// row is a line of the file that is being checked.
type row struct {
	tabular.Row
	im  *Import
	bad bool
}

func (im *Import) rows(yield func(*row) bool) {
	for _, r := range im.table.Rows {
		if !yield(&row{Row: r, im: im}) {
			return
		}
	}
}

func (r *row) text(column string) string { return lang.OneLine(r.Cell(column).Text) }

func (r *row) problem(format string, args ...any) {
	r.bad = true
	r.im.problems = append(r.im.problems, fmt.Sprintf("line %d: %s", r.Line, fmt.Sprintf(format, args...)))
}

// refuse names a bad value, unless it could be a secret. The cause completes the sentence.
func (r *row) refuse(column string, cause error) {
	switch text := r.text(column); {
	case text == "":
		r.problem("the %s is missing", column)
	case r.im.Kind.secret || redact.HasCardNumber(text):
		r.problem("the %s %v", column, cause)
	default:
		r.problem("the %s %s %v", column, lang.Quote(lang.Clip(text, 60)), cause)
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

func (r *row) skip(format string, args ...any) {
	if r.im.Report.Skipped++; r.im.Report.Skipped <= maxListed {
		r.im.Report.Notes = append(r.im.Report.Notes, fmt.Sprintf("line %d: skipped, since %s", r.Line, fmt.Sprintf(format, args...)))
	}
}
