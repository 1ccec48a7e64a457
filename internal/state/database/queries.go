package database

import (
	"context"
	"database/sql"
	"errors"
	"sync"

	"github.com/jmoiron/sqlx"
)

// statements compiles each statement once. Values therefore belong in arguments, never in the SQL text.
type statements struct {
	prepare  func(context.Context, string) (*sqlx.Stmt, error)
	compiled sync.Map
}

type statementKey struct {
	bound           bool
	commerce, query string
}

func (s *statements) get(ctx context.Context, query string, binding *binding) (*sqlx.Stmt, error) {
	key := statementKey{query: query}
	if binding != nil {
		key.bound = true
		key.commerce = binding.commerce
	}
	if known, ok := s.compiled.Load(key); ok {
		return known.(*sqlx.Stmt), nil
	}
	if binding != nil {
		confined, err := binding.confine(ctx, query)
		if err != nil {
			return nil, err
		}
		query = confined
	}
	statement, err := s.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	known, raced := s.compiled.LoadOrStore(key, statement)
	if raced {
		statement.Close()
	}
	return known.(*sqlx.Stmt), nil
}

func (s *statements) close() {
	for _, statement := range s.compiled.Range {
		statement.(*sqlx.Stmt).Close()
	}
}

// queries is what a DB, a Tx and their bound forms have in common.
type queries struct {
	statements *statements
	// writer is set in a transaction.
	writer *DB
	// binding is set when only one commerce's rows are in reach.
	binding *binding
}

// statement readies a statement that is about to run.
func (q *queries) statement(ctx context.Context, query string) (*sqlx.Stmt, error) {
	switch {
	case q.writer == nil:
	case q.binding == nil:
		q.writer.writingFor = ""
	default:
		q.writer.writingFor = q.binding.commerce
		if err := q.binding.guard(ctx, query); err != nil {
			return nil, err
		}
	}
	return q.statements.get(ctx, query, q.binding)
}

// Get implements Reader.
func (q *queries) Get(ctx context.Context, dest any, query string, args ...any) (bool, error) {
	// One row is quick to read, and watching for cancellation costs a goroutine.
	ctx = context.WithoutCancel(ctx)
	statement, err := q.statement(ctx, query)
	if err != nil {
		return false, err
	}
	err = statement.GetContext(ctx, dest, args...)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// Select implements Reader.
func (q *queries) Select(ctx context.Context, dest any, query string, args ...any) error {
	ctx = context.WithoutCancel(ctx)
	statement, err := q.statement(ctx, query)
	if err != nil {
		return err
	}
	return statement.SelectContext(ctx, dest, args...)
}

// Query implements Reader.
func (q *queries) Query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := q.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}

// Tx is a write transaction.
type Tx struct{ queries }

// Exec runs a statement.
func (tx *Tx) Exec(ctx context.Context, query string, args ...any) error {
	_, err := tx.Change(ctx, query, args...)
	return err
}

// Change runs a statement and reports whether it touched any row.
func (tx *Tx) Change(ctx context.Context, query string, args ...any) (bool, error) {
	statement, err := tx.statement(ctx, query)
	if err != nil {
		return false, err
	}
	result, err := statement.ExecContext(ctx, args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// Insert runs a statement whose :name parameters are row's db-tagged fields.
func (tx *Tx) Insert(ctx context.Context, query string, row any) error {
	query, args, err := sqlx.Named(query, row)
	if err != nil {
		return err
	}
	return tx.Exec(ctx, query, args...)
}
