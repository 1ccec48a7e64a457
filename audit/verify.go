package audit

import (
	"context"
	"database/sql"
	"math"

	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/secrets"
)

// CheckpointEntry is the vault entry that holds the checkpoint.
const CheckpointEntry = "checkpoint"

// Verify checks the whole log of the installation in dir, and changes nothing.
// A nil db stands for a folder that has no database.
func Verify(ctx context.Context, ring secrets.Keyring, dir home.Dir, db database.Reader) (Report, error) {
	return verify(ctx, ring, dir, db, func(Record) error { return nil })
}

func verify(
	ctx context.Context, ring secrets.Keyring, dir home.Dir, db database.Reader, visit func(Record) error,
) (Report, error) {
	if db != nil {
		var hasLog bool
		_, err := db.Get(ctx, &hasLog, "SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'audit_log')")
		if err != nil {
			return Report{}, err
		}
		if !hasLog {
			db = nil
		}
	}
	// The checkpoint is read before the rows, so that a writer can only have added to what it expects.
	known, keyringErr := readTrust(ctx, ring, dir, db)
	check := newChecker(known.key, Checkpoint{}, known.checkpoint)
	if db != nil {
		err := scan(ctx, db, math.MinInt64, func(record Record) error {
			check.add(record)
			return visit(record)
		})
		if err != nil {
			return Report{}, err
		}
	}
	if known.displaced {
		check.note(Break{Seq: 1, Problem: Missing})
	}
	report := check.finish()
	if keyringErr != nil {
		report.Unchecked = "only the hashes were checked, not who wrote them or where the log should end: " +
			keyringErr.Error()
	}
	return report, nil
}

// trust is what the keyring knows about a folder's log.
type trust struct {
	key        []byte
	checkpoint Checkpoint
	// displaced means that another installation's log used to be in this folder.
	displaced bool
}

func readTrust(ctx context.Context, ring secrets.Keyring, dir home.Dir, db database.Reader) (known trust, err error) {
	resident, err := secrets.Resident(ctx, ring, dir)
	vault := resident
	if err == nil && db != nil {
		vault, err = secrets.Find(ctx, ring, dir, db)
	}
	if err != nil || vault == nil {
		return known, err
	}
	known.key = macKey(vault)
	if resident != nil && resident.ID != vault.ID {
		if known.displaced, err = resident.GetJSON(ctx, CheckpointEntry, &Checkpoint{}); err != nil {
			return known, err
		}
	}
	_, err = vault.GetJSON(ctx, CheckpointEntry, &known.checkpoint)
	return known, err
}

func macKey(vault *secrets.Vault) []byte { return vault.Keys.Derive("audit mac") }

// scan visits the records from seq on. A record's bytes last only for the visit.
func scan(ctx context.Context, db database.Reader, from int64, visit func(Record) error) error {
	rows, err := db.Query(context.WithoutCancel(ctx),
		"SELECT seq, CAST(entry AS BLOB), hash, mac FROM audit_log WHERE seq >= ? ORDER BY seq", from)
	if err != nil {
		return err
	}
	defer rows.Close()
	var (
		seq              int64
		entry, hash, mac sql.RawBytes
	)
	columns := []any{&seq, &entry, &hash, &mac}
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if err := visit(Record{Seq: seq, Entry: entry, Hash: hashOf(hash), MAC: mac}); err != nil {
			return err
		}
		if seq%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return rows.Err()
}
