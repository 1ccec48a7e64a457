package operators

import (
	"context"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/state/database"
)

type row struct {
	Name   string
	Access database.JSON[Access]
	Misses int
}

func (r row) operator() Operator {
	return Operator{Name: r.Name, Access: r.Access.V, Misses: r.Misses}
}

// Get returns the named operator, or a not_found error.
func Get(ctx context.Context, db database.Reader, name string) (Operator, error) {
	var found row
	ok, err := db.Get(ctx, &found, "SELECT name, access, misses FROM operators WHERE name = ?", name)
	if err == nil && !ok {
		err = fault.New(fault.NotFound, "there is no operator %s; `tilopay-mcp operators list` shows them",
			lang.Quote(name))
	}
	return found.operator(), err
}

// List returns every operator, by name.
func List(ctx context.Context, db database.Reader) ([]Operator, error) {
	var rows []row
	err := db.Select(ctx, &rows, "SELECT name, access, misses FROM operators ORDER BY name")
	all := make([]Operator, len(rows))
	for i, found := range rows {
		all[i] = found.operator()
	}
	return all, err
}

// SetMisses records how many wrong codes an operator has given in a row.
func SetMisses(ctx context.Context, tx *database.Tx, name string, misses int) error {
	return tx.Exec(ctx, "UPDATE operators SET misses = ? WHERE name = ?", misses, name)
}
