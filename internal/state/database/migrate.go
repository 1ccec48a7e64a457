package database

import (
	"context"
	"embed"
	"fmt"
)

// Migrations run in the order of their names. A released one is never edited.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrate brings the schema up to date in one transaction. PRAGMA user_version counts the files applied.
func (db *DB) migrate(ctx context.Context) error {
	files, err := migrations.ReadDir("migrations")
	if err != nil {
		return err
	}
	version := func(from Reader) (applied int, err error) {
		_, err = from.Get(ctx, &applied, "SELECT user_version FROM pragma_user_version")
		if err == nil && applied > len(files) {
			err = fmt.Errorf(
				"a newer tilopay-mcp wrote this database (format %d; this one reads up to %d): upgrade the program",
				applied, len(files))
		}
		return applied, err
	}
	if applied, err := version(db); err != nil || applied == len(files) {
		return err
	}
	return db.Write(ctx, func(ctx context.Context, tx *Tx) error {
		applied, err := version(tx) // Another process may have got here first.
		if err != nil {
			return err
		}
		for _, file := range files[applied:] {
			script, err := migrations.ReadFile("migrations/" + file.Name())
			if err != nil {
				return err
			}
			if _, err := db.conn.ExecContext(ctx, string(script)); err != nil {
				return fmt.Errorf("%s: %w", file.Name(), err)
			}
		}
		_, err = db.conn.ExecContext(ctx, fmt.Sprintf("PRAGMA user_version = %d", len(files)))
		return err
	})
}
