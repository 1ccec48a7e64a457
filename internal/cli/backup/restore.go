package backup

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"tilopay-mcp/audit"
	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/state/secrets"
)

// Request says how to restore.
type Request struct {
	Passphrase string
	// Operator must be an owner in the backup, and in any records that it replaces.
	Operator string
	// Replace allows records that are already there to be moved aside.
	Replace bool
}

// Restored says what Restore did.
type Restored struct {
	Made clock.Stamp `json:"backup_made"`
	// KeysOnly means that the folder's own records, which are as new or newer, were kept.
	KeysOnly bool `json:"keys_only"`
	// Aside is the folder that holds the records that were replaced.
	Aside string `json:"replaced_records,omitempty"`
}

// The refusals that a person can act on.
var (
	ErrOccupied = errors.New("there are records here already. " +
		"`tilopay-mcp restore --replace` moves them aside, and anything done since the backup goes with them")
	ErrInUse = errors.New("another tilopay-mcp is using the records. " +
		"Quit every AI client that runs it, and try again")
)

// Restore puts a backup in the place of an installation, which this process must not have opened.
func Restore(ctx context.Context, in *installation.Installation, file io.Reader, request Request) (Restored, error) {
	if err := in.Dir.Create(); err != nil {
		return Restored{}, err
	}
	scratch, err := os.MkdirTemp(string(in.Dir), ".restore-")
	if err != nil {
		return Restored{}, err
	}
	defer os.RemoveAll(scratch)
	r := restoration{Installation: in, Request: request, staged: filepath.Join(scratch, databaseName)}
	if r.manifest, err = unpack(file, request.Passphrase, r.staged); err != nil {
		return Restored{}, err
	}
	if err := r.checkManifest(); err != nil {
		return Restored{}, err
	}
	release, err := in.Dir.Lock(ctx, secrets.LockName)
	if err != nil {
		return Restored{}, err
	}
	defer release()
	if err := r.decide(ctx); err != nil {
		return Restored{}, err
	}
	return r.apply(context.WithoutCancel(ctx))
}

// restoration is one restore. decide fills in the last fields and changes nothing; apply acts on them.
type restoration struct {
	*installation.Installation
	Request
	manifest manifest
	staged   string

	checkpoint audit.Checkpoint
	keysOnly   bool
	// settle makes the backup the folder's own, in place of another installation that lived there.
	settle bool
}

func (r *restoration) checkManifest() error {
	root, err := hex.DecodeString(r.manifest.Root)
	switch {
	case err != nil || len(root) == 0 || r.manifest.Installation == "":
		return errors.New("the backup holds no keys")
	case r.manifest.Sandbox && r.Sandbox == nil:
		return errors.New("that is a backup of the sandbox; restore it with --sandbox")
	case !r.manifest.Sandbox && r.Sandbox != nil:
		return errors.New("that is a backup of real records, and the sandbox would keep their keys in plain files; " +
			"restore it without --sandbox")
	}
	return nil
}

// entry names one of the backup's own entries in the keyring, as a secrets.Vault does once it has keys.
func (r *restoration) entry(name string) string { return r.manifest.Installation + "/" + name }

func (r *restoration) decide(ctx context.Context) error {
	incoming, err := database.Open(ctx, r.staged)
	if err != nil {
		return err
	}
	defer incoming.Close()
	if err := r.requireOwner(ctx, incoming); err != nil {
		return err
	}
	// A code that was open then may have been spent since.
	if err := incoming.Write(ctx, confirm.CancelAll); err != nil {
		return err
	}
	root, err := r.Keyring.Get(ctx, r.entry(secrets.RootEntry))
	if err != nil {
		return err
	}
	hasKeys := root == r.manifest.Root
	if _, err := hex.DecodeString(root); !hasKeys && len(root) == len(r.manifest.Root) && err == nil {
		return errors.New("the keyring holds other keys for this backup's installation, and they are never overwritten")
	}
	// Everything known of how far this installation's log once reached, the surest first.
	known := []audit.Checkpoint{{}}
	if text, err := r.Keyring.Get(ctx, r.entry(audit.CheckpointEntry)); err != nil {
		return err
	} else if text != "" {
		_ = json.Unmarshal([]byte(text), &known[0]) // A damaged one tells nothing.
	}
	records := database.Reader(incoming)
	if database.Exists(r.Dir.Database()) {
		// One that cannot be opened is damaged, and can only be replaced.
		if existing, err := database.Open(ctx, r.Dir.Database()); err == nil {
			defer existing.Close()
			end, err := r.weigh(ctx, existing, incoming, hasKeys)
			if err != nil {
				return err
			}
			known = append(known, end)
			if r.keysOnly {
				records = existing
			}
		}
		if !r.Replace && !r.keysOnly {
			return ErrOccupied
		}
	}
	r.checkpoint = strictest(ctx, records, append(known, r.manifest.Checkpoint))
	return nil
}

// weigh looks at the records that are there, and returns where their log ends if it is the backup's own log.
func (r *restoration) weigh(
	ctx context.Context, existing, incoming *database.DB, hasKeys bool,
) (end audit.Checkpoint, err error) {
	if err := r.requireOwner(ctx, existing); err != nil {
		return end, err
	}
	var id string
	_, _ = existing.Get(ctx, &id, "SELECT id FROM installation") // Damage leaves it empty.
	if id != r.manifest.Installation {
		r.settle = r.neverWrote(ctx, existing)
		return end, nil
	}
	backupEnd, err := head(ctx, incoming)
	r.keysOnly = !hasKeys && !r.Replace && reaches(ctx, existing, backupEnd)
	end, _ = head(ctx, existing) // Damage leaves it zero.
	return end, err
}

// neverWrote reports whether an intact log shows that its installation was only set up and read from.
// Displacing any other stays visible to `audit verify`.
func (r *restoration) neverWrote(ctx context.Context, db database.Reader) bool {
	var wrote bool
	report, err := audit.Verify(ctx, r.Keyring, r.Dir, db)
	if err == nil {
		_, err = db.Get(ctx, &wrote, "SELECT EXISTS (SELECT 1 FROM audit_log WHERE entry ->> 'operation' IS NOT NULL)")
	}
	return err == nil && report.Intact() && !wrote
}

// strictest picks the checkpoint to keep: the first that the log fails to reach, so
// that going back in time shows as a rollback, or else the furthest.
func strictest(ctx context.Context, log database.Reader, known []audit.Checkpoint) (furthest audit.Checkpoint) {
	for _, point := range known {
		if !reaches(ctx, log, point) {
			return point
		}
		if point.Count > furthest.Count {
			furthest = point
		}
	}
	return furthest
}

// requireOwner passes records that name no operator, or are too damaged to say.
func (r *restoration) requireOwner(ctx context.Context, db database.Reader) error {
	if all, _ := operators.List(ctx, db); len(all) == 0 {
		return nil
	}
	actor, err := operators.Get(ctx, db, r.Operator)
	if err != nil {
		return fmt.Errorf("there is no operator %s in those records; name their owner with --operator", r.Operator)
	}
	return actor.Require(operators.AsOwner)
}

// apply stores the keys before the records, so that stopping half way never leaves records that cannot be opened.
func (r *restoration) apply(ctx context.Context) (done Restored, err error) {
	done = Restored{Made: r.manifest.Created, KeysOnly: r.keysOnly}
	replacing := !r.keysOnly && database.Exists(r.Dir.Database())
	if replacing && inUse(ctx, r.Dir.Database()) {
		return done, ErrInUse
	}
	if err := r.Keyring.Set(ctx, r.entry(secrets.RootEntry), r.manifest.Root); err != nil {
		return done, err
	}
	vault, err := secrets.Load(ctx, r.Keyring, r.Dir, r.manifest.Installation)
	if err != nil {
		return done, err
	}
	if vault == nil {
		return done, errors.New("the keyring did not keep the key")
	}
	if err := vault.SetJSON(ctx, audit.CheckpointEntry, r.checkpoint); err != nil || r.keysOnly {
		return done, err
	}
	if replacing {
		if done.Aside, err = os.MkdirTemp(string(r.Dir), "replaced-"+r.Now().Format("20060102")+"-"); err != nil {
			return done, err
		}
		if err := move(r.Dir.Database(), filepath.Join(done.Aside, databaseName)); err != nil {
			return done, err
		}
	}
	// A write-ahead log left without its database would be replayed into the new one.
	if err := move(r.Dir.Database(), r.staged+".orphan"); err != nil {
		return done, err
	}
	if err := move(r.staged, r.Dir.Database()); err != nil || !r.settle {
		return done, err
	}
	return done, vault.Settle(ctx)
}
