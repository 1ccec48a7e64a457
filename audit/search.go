package audit

import (
	"context"
	"encoding/json"
	"strings"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/state/database"
)

// Filter narrows a search. An empty field matches everything.
type Filter struct {
	Span                                clock.Span
	Operator, Tool, Decision, Operation string
}

// Numbered is an entry with its place in the log.
type Numbered struct {
	Seq int64 `json:"seq"`
	Entry
}

// Search returns one page of matching entries, newest first, and how many match in all.
func Search(ctx context.Context, db database.Reader, filter Filter, offset, limit int) ([]Numbered, int, error) {
	// Entries are written by one encoder, so matching their text is exact, and far quicker than parsing them.
	conditions, args := []string{"true"}, []any{}
	for _, field := range [][2]string{
		{"operation", filter.Operation}, {"tool", filter.Tool}, {"decision", filter.Decision}, {"operator", filter.Operator},
	} {
		if field[1] != "" {
			value, _ := json.Marshal(field[1]) // A string always encodes.
			conditions, args = append(conditions, "instr(entry, ?) > 0"), append(args, `"`+field[0]+`":`+string(value))
		}
	}
	if !filter.Span.End.IsZero() {
		const written = `substr(entry, instr(entry, '"time":"') + 8, 24)`
		conditions = append(conditions, written+" >= ? AND "+written+" < ?")
		args = append(args, filter.Span.Start.UTC().Format(TimeLayout), filter.Span.End.UTC().Format(TimeLayout))
	}
	where := " FROM audit_log WHERE " + strings.Join(conditions, " AND ")
	var total int
	if _, err := db.Get(ctx, &total, "SELECT count(*)"+where, args...); err != nil {
		return nil, 0, err
	}
	var rows []struct {
		Seq   int64
		Entry []byte
	}
	err := db.Select(ctx, &rows, "SELECT seq, entry"+where+" ORDER BY seq DESC LIMIT ? OFFSET ?", append(args, max(0, min(limit, total-offset)), offset)...)
	entries := make([]Numbered, len(rows))
	for i, row := range rows {
		entries[i].Seq = row.Seq
		if json.Unmarshal(row.Entry, &entries[i].Entry) != nil {
			entries[i].Decision = "unreadable"
		}
	}
	return entries, total, err
}
