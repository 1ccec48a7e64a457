package backup

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"tilopay-mcp/audit"
	"tilopay-mcp/internal/state/database"
)

// execute runs what the store's connections cannot, on a connection of its own.
func execute(ctx context.Context, path, statements string, args ...any) error {
	db, err := sql.Open("sqlite",
		(&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String())
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, statements, args...)
	return errors.Join(err, db.Close())
}

// snapshot copies a database as it stands at one instant, write-ahead log included.
func snapshot(ctx context.Context, from, to string) error {
	return execute(ctx, from, "PRAGMA busy_timeout = 10000; VACUUM INTO ?", to)
}

// inUse reports whether any connection has the database open: under WAL, even an idle one holds a shared lock.
func inUse(ctx context.Context, path string) bool {
	err := execute(ctx, path, "PRAGMA busy_timeout = 300; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&0xff == sqlite3.SQLITE_BUSY
}

// move renames a database with whatever side files it has.
func move(from, to string) error {
	for _, suffix := range []string{"-wal", "-shm", "-journal", ""} {
		if err := os.Rename(from+suffix, to+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// head returns where a log ends.
func head(ctx context.Context, db database.Reader) (end audit.Checkpoint, err error) {
	var last struct {
		Seq  int64
		Hash []byte
	}
	_, err = db.Get(ctx, &last, "SELECT seq, hash FROM audit_log ORDER BY seq DESC LIMIT 1")
	end.Count = last.Seq
	copy(end.Hash[:], last.Hash)
	return end, err
}

// reaches reports whether a log passes through a checkpoint. One that cannot be read does not.
func reaches(ctx context.Context, db database.Reader, point audit.Checkpoint) (found bool) {
	_, _ = db.Get(ctx, &found, "SELECT EXISTS (SELECT 1 FROM audit_log WHERE seq = ? AND hash = ?)",
		point.Count, point.Hash[:])
	return found || point.Count == 0
}
