// Package importer loads contacts, products and saved cards from a merchant's file.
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
	columns func() []tabular.Column
	check   func(context.Context, *tools.Env, *Import) error
	// hint goes with an error about the file as a whole.
	hint string
	// secret keeps every value out of errors, since a token may be in the wrong column.
	secret bool
}

// Kinds lists what can be imported.
func Kinds() []Kind { return []Kind{contacts(), products(), cards()} }

// columnNames lists what can be chosen, as --column spells it.
func (k Kind) columnNames() (names []string) {
	for _, column := range k.columns() {
		name := strings.ReplaceAll(column.Name, " ", "_")
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Import is one file on its way in.
type Import struct {
	Kind Kind
	Path string
	tabular.Options
	// Decimal is the decimal mark of prices, or zero if it is not given. Currency is that of prices that name none.
	Decimal  rune
	Currency string

	findings
}

// findings is what Check leaves.
type findings struct {
	Report Report
	Parts  []Part
	// Question is set if the file was refused for a reason that a person can settle.
	Question *Question

	table    *tabular.Table
	problems []string
	// summaries are notes on the whole file, and remarks are on single lines.
	summaries, remarks []string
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
	// Notes explain what was skipped or left out, and Sample shows how the first new rows were read.
	Notes  []string `json:"notes,omitempty"`
	Sample []any    `json:"sample,omitempty"`
}

const (
	maxListed  = 50
	sampleSize = 5
	// localPartSize keeps each transaction short, since a running server waits for it.
	localPartSize = 2000
)

// NoTitle is the choice that leaves a column unread.
const NoTitle = "none"

// Choose says which title a column has. Choosing again for one column adds a title.
func (im *Import) Choose(column, title string) error {
	name := strings.NewReplacer("_", " ", "-", " ").Replace(lang.Fold(column))
	columns := im.Kind.columns()
	at := slices.IndexFunc(columns, func(c tabular.Column) bool { return c.Name == name })
	if name == "" || at < 0 {
		names := strings.Join(im.Kind.columnNames(), ", ")
		return fmt.Errorf("%s have no column %s; they have %s", im.Kind.Name, lang.Quote(column), names)
	}
	if im.Chosen == nil {
		im.Chosen = tabular.Choices{}
	}
	switch unread := title == "" || title == NoTitle; {
	case unread && columns[at].Required:
		return fmt.Errorf("%s need a %s, so give its column's title", im.Kind.Name, name)
	case unread:
		im.Chosen[name] = nil
	case im.Chosen[name] != nil && !columns[at].Several:
		return fmt.Errorf("only one column can be the %s", name)
	default:
		im.Chosen[name] = append(im.Chosen[name], title)
	}
	return nil
}

// Check reads the file and tests every row, changing nothing. Its plan has no steps.
func (im *Import) Check(ctx context.Context, env *tools.Env) (*tools.Plan, error) {
	im.findings = findings{}
	table, err := tabular.Read(im.Path, im.Kind.columns(), im.Options)
	if err != nil {
		return nil, im.refusal(err)
	}
	im.table = table
	im.Report = Report{Sheet: table.Sheet, Rows: len(table.Rows), Columns: map[string]string{}}
	if err := im.Kind.check(ctx, env, im); err != nil {
		return nil, err
	}
	if len(table.Rows) == 0 {
		return nil, fault.New(fault.InvalidArguments, "the file has a header and no rows under it")
	}
	if im.problems != nil {
		problems := strings.Join(firstOf(im.problems), "\n")
		return nil, fault.New(fault.InvalidArguments, "correct the file and import it again.\n%s", problems)
	}
	for _, column := range im.Kind.columns() {
		if column.Name != "" && table.Has(column.Name) {
			im.Report.Columns[column.Name] = table.Title(column.Name)
		}
	}
	im.Report.Ignored = slices.DeleteFunc(table.Unread(), redact.HasCardNumber)
	im.Report.Notes = slices.Concat(firstOf(im.summaries), firstOf(im.remarks))
	im.table = nil // The parts hold all that is needed.
	return &tools.Plan{}, nil
}

// refusal is the error for a file as a whole.
func (im *Import) refusal(cause error) error {
	im.Question = im.questionOn(cause)
	return fault.New(fault.InvalidArguments, "%s%s", redact.Cards(cause.Error()), im.Kind.hint)
}

func firstOf(lines []string) []string {
	if len(lines) <= maxListed {
		return lines
	}
	return append(lines[:maxListed:maxListed], fmt.Sprintf("and %d more", len(lines)-maxListed))
}

func (im *Import) resource() tools.Resource { return tools.Resource{Kind: "import", ID: im.Kind.Name} }

// addLocalPart makes an effect one transaction of the import.
func (im *Import) addLocalPart(effect tools.Local) {
	resource := im.resource()
	im.Parts = append(im.Parts, func(context.Context, *tools.Env) (*tools.Plan, error) {
		return &tools.Plan{Resource: resource, Steps: []tools.Step{{Effect: effect}}}, nil
	})
}

func (im *Import) sample(item any) {
	if len(im.Report.Sample) < sampleSize {
		im.Report.Sample = append(im.Report.Sample, item)
	}
}

// summarise notes something about the whole file, once.
func (im *Import) summarise(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	if len(im.summaries) < maxListed && !slices.Contains(im.summaries, note) {
		im.summaries = append(im.summaries, note)
	}
}
