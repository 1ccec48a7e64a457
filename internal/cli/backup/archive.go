// Package backup moves an installation's records and keys to a file and back.
//
// A backup is an age file (age-encryption.org/v1) under a passphrase. Inside is
// a gzipped tar of manifest.json and then state.db. The manifest holds the
// program's own keys and the audit checkpoint, and no credential.
package backup

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"filippo.io/age"

	"tilopay-mcp/audit"
	"tilopay-mcp/internal/base/clock"
)

const (
	format       = 1
	manifestName = "manifest.json"
	databaseName = "state.db"
)

type manifest struct {
	Format       int              `json:"format"`
	Created      clock.Stamp      `json:"created"`
	Sandbox      bool             `json:"sandbox"`
	Installation string           `json:"installation"`
	Root         string           `json:"root"`
	Checkpoint   audit.Checkpoint `json:"checkpoint"`
}

// pack writes the archive of a manifest and the database file at path.
func pack(out io.Writer, passphrase string, m manifest, path string) error {
	recipient, err := age.NewScryptRecipient(passphrase)
	if err != nil {
		return err
	}
	text, err := json.Marshal(m)
	if err != nil {
		return err
	}
	database, err := os.Open(path)
	if err != nil {
		return err
	}
	defer database.Close()
	info, err := database.Stat()
	if err != nil {
		return err
	}
	encrypted, err := age.Encrypt(out, recipient)
	if err != nil {
		return err
	}
	compressed, _ := gzip.NewWriterLevel(encrypted, gzip.BestSpeed) // The level is valid.
	files := tar.NewWriter(compressed)
	// A tar.Writer keeps its first error and returns it from Close.
	_ = files.WriteHeader(&tar.Header{
		Name:    manifestName,
		Size:    int64(len(text)),
		Mode:    0o600,
		ModTime: m.Created.Time(),
	})
	_, _ = files.Write(text)
	_ = files.WriteHeader(&tar.Header{Name: databaseName, Size: info.Size(), Mode: 0o600, ModTime: m.Created.Time()})
	if _, err := io.Copy(files, database); err != nil {
		return err
	}
	return errors.Join(files.Close(), compressed.Close(), encrypted.Close())
}

// ErrPassphrase is the error for a backup that the passphrase does not open.
var ErrPassphrase = errors.New("that is not this backup's passphrase")

// unpack returns an archive's manifest, and writes its database to path.
func unpack(in io.Reader, passphrase, path string) (m manifest, err error) {
	identity, err := age.NewScryptIdentity(passphrase)
	if err != nil {
		return m, ErrPassphrase
	}
	decrypted, err := age.Decrypt(in, identity)
	if errors.As(err, new(*age.NoIdentityMatchError)) {
		return m, ErrPassphrase
	}
	if err != nil { // The library's message quotes the file, which may be anything.
		return m, errors.New("that file is not a backup of tilopay-mcp, or its beginning is damaged")
	}
	m, err = extract(decrypted, path)
	if err != nil && m.Format <= format {
		err = fmt.Errorf("the backup could not be unpacked (%w). If it is damaged or cut short, use another copy", err)
	}
	return m, err
}

func extract(in io.Reader, path string) (m manifest, err error) {
	expanded, err := gzip.NewReader(in)
	if err != nil {
		return m, err
	}
	files := tar.NewReader(expanded)
	next := func(name string) error {
		header, err := files.Next()
		if err == nil && header.Name != name {
			err = errors.New("it holds no " + name)
		}
		return err
	}
	if err := next(manifestName); err != nil {
		return m, err
	}
	if json.NewDecoder(io.LimitReader(files, 1<<16)).Decode(&m) != nil { // The decoder's message could quote the key.
		return m, errors.New("its manifest is unreadable")
	}
	if m.Format > format {
		return m, errors.New("a newer tilopay-mcp made this backup: upgrade the program")
	}
	if err := next(databaseName); err != nil {
		return m, err
	}
	// Reading to the very end is what authenticates the last of the file.
	return m, create(path, func(out io.Writer) error {
		if _, err := io.Copy(out, files); err != nil {
			return err
		}
		_, err := io.Copy(io.Discard, expanded)
		return err
	})
}

// create makes a new file that only its owner can read, and leaves none behind if fill fails.
func create(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	err = fill(file)
	if err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // The first error is the one to report.
	}
	return err
}
