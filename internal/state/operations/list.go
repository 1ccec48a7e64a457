package operations

import (
	"context"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/state/database"
)

// Summary is an operation in a list.
type Summary struct {
	ID       string        `json:"operation_id"`
	Status   Status        `json:"status"`
	Tool     string        `json:"tool"`
	Resource string        `json:"resource,omitempty"`
	Money    []money.Money `json:"money,omitempty"`
	Operator string        `json:"operator"`
	Commerce string        `json:"commerce"`
	Created  clock.Stamp   `json:"created"`
}

// Filter narrows a list of one commerce's operations. An empty Operator or Tool matches all.
type Filter struct {
	Commerce, Operator, Tool string
	OnlyUnknown              bool
}

// List returns one page of operations, unknown outcomes first and then newest first, and how many match in all.
func List(ctx context.Context, db database.Reader, filter Filter, offset, limit int) (page []Summary, total int, err error) {
	const (
		matching = " FROM operations WHERE commerce = ?1 AND (?2 = '' OR operator = ?2) AND (?3 = '' OR tool = ?3)"
		open     = "(SELECT operation FROM steps INDEXED BY steps_open WHERE state IN ('pending', 'sending', 'unknown'))"
		newest   = " ORDER BY created DESC, rowid DESC"
	)
	var ids, settled []string
	if err := db.Select(ctx, &ids, "SELECT id FROM (SELECT id, created, rowid"+matching+" AND id IN "+open+" LIMIT -1)"+newest, filter.Commerce, filter.Operator, filter.Tool); err != nil {
		return nil, 0, err
	}
	total = len(ids)
	skip := max(0, offset-len(ids))
	ids = ids[min(offset, len(ids)):min(offset+limit, len(ids))]
	if !filter.OnlyUnknown {
		if _, err := db.Get(ctx, &total, "SELECT count(*)"+matching, filter.Commerce, filter.Operator, filter.Tool); err != nil {
			return nil, 0, err
		}
		err := db.Select(ctx, &settled, "SELECT id"+matching+" AND id NOT IN "+open+newest+" LIMIT ?4 OFFSET ?5",
			filter.Commerce, filter.Operator, filter.Tool, limit-len(ids), skip)
		if err != nil {
			return nil, 0, err
		}
	}
	for _, id := range append(ids, settled...) {
		o, _, err := Get(ctx, db, id)
		if err != nil {
			return nil, 0, err
		}
		page = append(page, Summary{o.ID, o.Status(), o.Tool, o.Resource, o.Money().Sorted(), o.Operator, o.Commerce, o.Created})
	}
	return page, total, nil
}
