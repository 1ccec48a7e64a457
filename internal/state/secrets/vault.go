package secrets

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"path/filepath"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/state/database"
)

// LockName is the cross-process lock that guards key creation and the audit checkpoint.
const LockName = "keyring"

// RootEntry is the vault entry that holds the root of the program's keys, in hex.
const RootEntry = "root"

// Vault is one installation's part of the keyring. Entries are named by a
// random installation id, so that they follow a folder that is moved.
type Vault struct {
	ID   string
	Keys *Keys

	keyring Keyring
	dir     home.Dir
}

func homeEntry(dir home.Dir) string {
	path := string(dir)
	if parent, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		path = filepath.Join(parent, filepath.Base(path))
	}
	sum := sha256.Sum256([]byte(path))
	return "home/" + hex.EncodeToString(sum[:16])
}

// Resident returns the vault of the installation that last ran in dir, or nil.
// It is how a wiped or swapped folder is noticed.
func Resident(ctx context.Context, ring Keyring, dir home.Dir) (*Vault, error) {
	id, err := ring.Get(ctx, homeEntry(dir))
	if err != nil {
		return nil, err
	}
	return Load(ctx, ring, dir, id)
}

// Load returns the vault of installation id, or nil if the keyring holds no keys for it.
func Load(ctx context.Context, ring Keyring, dir home.Dir, id string) (*Vault, error) {
	if id == "" {
		return nil, nil
	}
	vault := &Vault{ID: id, keyring: ring, dir: dir}
	text, err := vault.Get(ctx, RootEntry)
	if err != nil || text == "" {
		return nil, err
	}
	root, err := hex.DecodeString(text)
	if err != nil {
		return nil, fault.New(fault.NotConfigured,
			"this installation's key in the keyring is damaged; run `tilopay-mcp restore` with a backup")
	}
	vault.Keys = newKeys(root)
	return vault, nil
}

// Find returns the vault that db belongs to, or nil if it has none yet. It changes nothing.
func Find(ctx context.Context, ring Keyring, dir home.Dir, db database.Reader) (*Vault, error) {
	// The rows are counted first: whoever wrote one had stored the id and the keys before.
	var used bool
	if _, err := db.Get(ctx, &used, "SELECT EXISTS (SELECT 1 FROM audit_log)"); err != nil {
		return nil, err
	}
	var id string
	if _, err := db.Get(ctx, &id, "SELECT id FROM installation"); err != nil {
		return nil, err
	}
	vault, err := Load(ctx, ring, dir, id)
	if vault == nil && err == nil {
		vault, err = Resident(ctx, ring, dir)
	}
	if vault == nil && err == nil && used {
		err = fault.New(fault.NotConfigured,
			"the keyring does not hold the keys to the records in %s, and new keys would not open them. "+
				"Run `tilopay-mcp restore` with a backup, or move that folder aside to start afresh", dir)
	}
	return vault, err
}

// Unlock is Find for a caller about to write: a new installation gets its keys.
func Unlock(ctx context.Context, ring Keyring, dir home.Dir, db *database.DB) (*Vault, error) {
	release, err := dir.Lock(ctx, LockName)
	if err != nil {
		return nil, Unavailable(err)
	}
	defer release()
	vault, err := Find(ctx, ring, dir, db)
	if err != nil {
		return nil, err
	}
	if vault == nil {
		root := make([]byte, 32)
		rand.Read(root)
		vault = &Vault{ID: rand.Text(), Keys: newKeys(root), keyring: ring, dir: dir}
		if err := vault.Set(ctx, RootEntry, hex.EncodeToString(root)); err != nil {
			return nil, err
		}
	}
	resident, err := Resident(ctx, ring, dir)
	if resident == nil && err == nil {
		err = vault.Settle(ctx)
	}
	if err != nil {
		return nil, err
	}
	var recorded bool
	_, err = db.Get(ctx, &recorded, "SELECT EXISTS (SELECT 1 FROM installation WHERE id = ?)", vault.ID)
	if err != nil || recorded {
		return vault, err
	}
	return vault, db.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
		return tx.Exec(ctx, "INSERT OR REPLACE INTO installation (rowid, id) VALUES (1, ?)", vault.ID)
	})
}

// Settle records this installation as the one that lives in its folder.
func (v *Vault) Settle(ctx context.Context) error {
	return v.keyring.Set(ctx, homeEntry(v.dir), v.ID)
}

// Get implements Keyring.
func (v *Vault) Get(ctx context.Context, name string) (string, error) {
	return v.keyring.Get(ctx, v.ID+"/"+name)
}

// Set implements Keyring.
func (v *Vault) Set(ctx context.Context, name, value string) error {
	return v.keyring.Set(ctx, v.ID+"/"+name, value)
}

// Delete implements Keyring.
func (v *Vault) Delete(ctx context.Context, name string) error {
	return v.keyring.Delete(ctx, v.ID+"/"+name)
}

// GetJSON decodes an entry into dest, and reports whether there was one.
func (v *Vault) GetJSON(ctx context.Context, name string, dest any) (bool, error) {
	text, err := v.Get(ctx, name)
	if err != nil || text == "" {
		return false, err
	}
	if json.Unmarshal([]byte(text), dest) != nil { // The decoder's message could quote the secret.
		return false, fmt.Errorf("the keyring entry %q is damaged", name)
	}
	return true, nil
}

// SetJSON stores value as one entry.
func (v *Vault) SetJSON(ctx context.Context, name string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return v.Set(ctx, name, string(text))
}
