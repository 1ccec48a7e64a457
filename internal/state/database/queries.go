package database

import (
	"context"
	"database/sql"
	"errors"
	"sync"

	"github.com/jmoiron/sqlx"
)

// queries compiles each statement once. Values therefore belong in arguments, never in the SQL text.
type queries struct {
	prepare    func(context.Context, string) (*sqlx.Stmt, error)
	statements sync.Map
}

func (q *queries) statement(ctx context.Context, query string) (*sqlx.Stmt, error) {
	if known, ok := q.statements.Load(query); ok {
		return known.(*sqlx.Stmt), nil
	}
	statement, err := q.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	known, raced := q.statements.LoadOrStore(query, statement)
	if raced {
		statement.Close()
	}
	return known.(*sqlx.Stmt), nil
}

func (q *queries) closeStatements() {
	for _, statement := range q.statements.Range {
		statement.(*sqlx.Stmt).Close()
	}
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
