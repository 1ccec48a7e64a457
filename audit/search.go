package audit

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/state/database"
)

// Filter narrows a search. An empty field matches everything.
type Filter struct {
	Span                                clock.Span
	Operator, Tool, Decision, Operation string
	// OnlyChanges keeps how each step of a write ended, and the commands that were run in a terminal.
	OnlyChanges bool
	// Within, if set, hides the entries outside it.
	Within *Reach
}

// Reach is one operator's own entries, and anyone's in some commerces.
type Reach struct {
	Operator  string
	Commerces []string
}

// holdsField tests an entry for the text that field gives.
// Entries are written by one encoder, so matching their text is exact, and far quicker than parsing them.
const holdsField = "instr(entry, ?) > 0"

func field(name, value string) string {
	quoted, _ := json.Marshal(value) // A string always encodes.
	return `"` + name + `":` + string(quoted)
}

// sql gives the filter as a condition and its arguments.
func (f Filter) sql() (condition string, args []any) {
	conditions := []string{"true"}
	for _, wanted := range []struct{ name, value string }{
		{"operation", f.Operation}, {"tool", f.Tool}, {"decision", f.Decision}, {"operator", f.Operator},
	} {
		if wanted.value != "" {
			conditions = append(conditions, holdsField)
			args = append(args, field(wanted.name, wanted.value))
		}
	}
	if f.OnlyChanges {
		conditions = append(conditions, "NOT ("+holdsField+" OR "+holdsField+" OR "+holdsField+")")
		args = append(args, field("event", string(Call)), field("decision", "sending"), field("decision", "pending"))
	}
	if f.Within != nil {
		conditions = append(conditions, "("+holdsField+strings.Repeat(" OR "+holdsField, len(f.Within.Commerces))+")")
		args = append(args, field("operator", f.Within.Operator))
		for _, commerce := range f.Within.Commerces {
			args = append(args, field("commerce", commerce))
		}
	}
	if !f.Span.End.IsZero() {
		const written = `substr(entry, instr(entry, '"time":"') + 8, 24)`
		conditions = append(conditions, written+" >= ? AND "+written+" < ?")
		args = append(args, f.Span.Start.UTC().Format(TimeLayout), f.Span.End.UTC().Format(TimeLayout))
	}
	return strings.Join(conditions, " AND "), args
}

// Numbered is an entry with its place in the log.
type Numbered struct {
	Seq int64 `json:"seq"`
	Entry
}

// Search returns one page of matching entries, newest first, and how many match in all.
func Search(ctx context.Context, db database.Reader, filter Filter, offset, limit int) ([]Numbered, int, error) {
	condition, args := filter.sql()
	where := " FROM audit_log WHERE " + condition
	var total int
	if _, err := db.Get(ctx, &total, "SELECT count(*)"+where, args...); err != nil {
		return nil, 0, err
	}
	var rows []struct {
		Seq   int64
		Entry []byte
	}
	args = append(args, max(0, min(limit, total-offset)), offset)
	err := db.Select(ctx, &rows, "SELECT seq, entry"+where+" ORDER BY seq DESC LIMIT ? OFFSET ?", args...)
	entries := make([]Numbered, len(rows))
	for i, row := range rows {
		entries[i].Seq = row.Seq
		if json.Unmarshal(row.Entry, &entries[i].Entry) != nil {
			entries[i].Decision = "unreadable"
		}
	}
	return entries, total, err
}

// LastTime returns when the newest matching entry was written, or the zero time. It reads no further back than that.
func LastTime(ctx context.Context, db database.Reader, filter Filter) (time.Time, error) {
	condition, args := filter.sql()
	var written string
	found, err := db.Get(ctx, &written,
		"SELECT CAST(entry AS TEXT) ->> 'time' FROM audit_log WHERE "+condition+" ORDER BY seq DESC LIMIT 1", args...)
	if !found {
		return time.Time{}, err
	}
	return time.Parse(TimeLayout, written)
}
