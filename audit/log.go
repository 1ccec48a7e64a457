package audit

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/secrets"
)

// checkpointEvery bounds how many entries can be cut off unnoticed.
const checkpointEvery = 100

// Log appends to an installation's audit log and keeps its checkpoint.
type Log struct {
	db    *database.DB
	ring  secrets.Keyring
	vault *secrets.Vault
	dir   home.Dir

	linker *linker // Used only inside transactions, which never overlap.
	// due is set by every hundredth entry, and dirty by any.
	due, dirty atomic.Bool

	guard sync.Mutex
	// verifiedSchema is the schema version at which this process last found no open break.
	verifiedSchema int
}

// Open returns the log of the installation in dir.
func Open(db *database.DB, ring secrets.Keyring, vault *secrets.Vault, dir home.Dir) *Log {
	return &Log{db: db, ring: ring, vault: vault, dir: dir, linker: newLinker(macKey(vault))}
}

// Append adds an entry inside the transaction whose work it records.
func (l *Log) Append(ctx context.Context, tx *database.Tx, now time.Time, entry Entry) error {
	_, err := l.append(ctx, tx, now, entry)
	return err
}

func (l *Log) append(ctx context.Context, tx *database.Tx, now time.Time, entry Entry) (Checkpoint, error) {
	head, err := readHead(ctx, tx)
	if err != nil {
		return head, err
	}
	entry.Time = now.UTC().Format(TimeLayout)
	text, err := json.Marshal(entry)
	if err != nil {
		return head, err
	}
	head = Checkpoint{head.Count + 1, l.linker.link(head.Hash, head.Count+1, text)}
	l.dirty.Store(true)
	if head.Count%checkpointEvery == 0 {
		l.due.Store(true)
	}
	return head, tx.Exec(ctx, "INSERT INTO audit_log VALUES (?, ?, ?, ?)",
		head.Count, string(text), head.Hash[:], l.linker.sign(head.Hash))
}

func readHead(ctx context.Context, db database.Reader) (Checkpoint, error) {
	var last struct {
		Seq  int64
		Hash []byte
	}
	found, err := db.Get(ctx, &last, "SELECT seq, hash FROM audit_log ORDER BY seq DESC LIMIT 1")
	if !found {
		return Checkpoint{}, err
	}
	return Checkpoint{last.Seq, hashOf(last.Hash)}, nil
}

// Checkpoint moves the checkpoint to the end of the log, provided that the
// chain from the old checkpoint to there is intact.
func (l *Log) Checkpoint(ctx context.Context) error {
	return l.locked(ctx, func(ctx context.Context) error {
		l.due.Store(false)
		l.dirty.Store(false)
		old, head, err := l.checkTail(ctx)
		if err == nil && head != old {
			err = l.vault.SetJSON(ctx, CheckpointEntry, head)
		}
		if err != nil {
			l.dirty.Store(true)
		}
		return err
	})
}

// TakeDue reports, once, that a hundredth entry has been appended since the last Checkpoint.
func (l *Log) TakeDue() bool { return l.due.Swap(false) }

// Close checkpoints whatever this process has appended.
func (l *Log) Close(ctx context.Context) error {
	if !l.dirty.Load() {
		return nil
	}
	return l.Checkpoint(ctx)
}

func (l *Log) locked(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 15*time.Second)
	defer cancel()
	release, err := l.dir.Lock(ctx, secrets.LockName)
	if err != nil {
		return secrets.Unavailable(err)
	}
	defer release()
	return work(ctx)
}

// checkTail verifies the records from the checkpoint on.
func (l *Log) checkTail(ctx context.Context) (old, head Checkpoint, err error) {
	if _, err := l.vault.GetJSON(ctx, CheckpointEntry, &old); err != nil {
		return old, head, err
	}
	check := newChecker(macKey(l.vault), old, Checkpoint{})
	anchored := old.Count == 0
	err = scan(ctx, l.db, old.Count, func(record Record) error {
		if record.Seq == old.Count {
			anchored = record.Hash == old.Hash
		} else {
			check.add(record)
		}
		return nil
	})
	if err != nil {
		return old, head, err
	}
	report := check.finish()
	if !anchored {
		return old, head, broken(Break{Seq: old.Count, Problem: RolledBack})
	}
	if found, ok := report.Open(); ok {
		return old, head, broken(found)
	}
	return old, report.head, nil
}

func broken(found Break) error {
	return fault.New(fault.AuditBroken, "writes are stopped because the audit log was tampered with (%s). "+
		"The owner should run `tilopay-mcp audit verify`, compare recent payments with Tilopay's panel, "+
		"and then run `tilopay-mcp audit acknowledge`", found)
}

// Verify checks the whole log. A break that it finds stops this process's writes.
func (l *Log) Verify(ctx context.Context) (Report, error) {
	report, err := Verify(ctx, l.ring, l.dir, l.db)
	if _, open := report.Open(); open {
		l.guard.Lock()
		defer l.guard.Unlock()
		l.verifiedSchema = 0
	}
	return report, err
}

// Guard refuses while the log has a break that the owner has not acknowledged.
//
// It reads the whole log once in each process. After that the newest records
// are enough, unless the schema changes: editing an older record means dropping
// the triggers that make the table append-only.
func (l *Log) Guard(ctx context.Context) error {
	l.guard.Lock()
	defer l.guard.Unlock()
	var schema int
	if _, err := l.db.Get(ctx, &schema, "SELECT schema_version FROM pragma_schema_version"); err != nil {
		return err
	}
	if schema == l.verifiedSchema {
		_, _, err := l.checkTail(ctx)
		return err
	}
	report, err := Verify(ctx, l.ring, l.dir, l.db)
	if found, open := report.Open(); open {
		return broken(found)
	}
	if err != nil {
		return err
	}
	if report.Unchecked != "" {
		return fault.New(fault.NotConfigured, "the audit log could not be verified: %s", report.Unchecked)
	}
	l.verifiedSchema = schema
	return nil
}

// ErrNoBreak is returned by Acknowledge when there is nothing to acknowledge.
var ErrNoBreak = fault.New(fault.NotFound, "the audit log has no break that needs acknowledging")

// Acknowledge opens a new epoch after the log's breaks, and runs also in the same transaction.
func (l *Log) Acknowledge(
	ctx context.Context, now time.Time, entry Entry, also func(context.Context, *database.Tx) error,
) (Break, error) {
	report, err := Verify(ctx, l.ring, l.dir, l.db)
	if err != nil {
		return Break{}, err
	}
	if report.Unchecked != "" {
		return Break{}, errors.New(report.Unchecked)
	}
	found, open := report.Open()
	if !open {
		return found, ErrNoBreak
	}
	entry.Event = Epoch
	entry.Decision = "acknowledged"
	entry.Reason = string(found.Problem)
	entry.Count = found.Seq
	entry.Breaks = report.damage
	return found, l.locked(ctx, func(ctx context.Context) error {
		var head Checkpoint
		err := l.db.Write(ctx, func(ctx context.Context, tx *database.Tx) (err error) {
			if head, err = l.append(ctx, tx, now, entry); err != nil {
				return err
			}
			return also(ctx, tx)
		})
		if err != nil {
			return err
		}
		return errors.Join(l.vault.SetJSON(ctx, CheckpointEntry, head), l.vault.Settle(ctx))
	})
}
