package site

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// manifest lists the files that were written here. Whatever else the merchant
// keeps in the folder, such as a Git repository or a host's settings, is left alone.
const manifest = ".site-files"

// Write makes dir hold the files, and removes those of an earlier Write that
// are no longer among them. If it is interrupted, writing again finishes the job.
func (f Files) Write(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil { // A web server must be able to read a copy that keeps its modes.
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	names := f.names()
	stale := slices.DeleteFunc(written(root), func(name string) bool { return f[name] != nil })
	if err := list(root, slices.Concat(names, stale)); err != nil {
		return err
	}
	for _, name := range names {
		if holds(root, name, f[name]) { // An untouched file need not be uploaded again.
			continue
		}
		if err := errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, f[name], 0o644)); err != nil {
			return err
		}
	}
	for _, name := range stale {
		if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return list(root, names)
}

// Digest identifies the files' names and contents.
func (f Files) Digest() string {
	hash := sha256.New()
	for _, name := range f.names() {
		fmt.Fprintf(hash, "%s %d\n", name, len(f[name]))
		hash.Write(f[name])
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// DigestOf is the Digest of what Write left in dir, as it is now. It is empty if any of that cannot be read.
func DigestOf(dir string) string {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return ""
	}
	defer root.Close()
	found := Files{}
	for _, name := range written(root) {
		if found[name], err = root.ReadFile(name); err != nil {
			return ""
		}
	}
	return found.Digest()
}

// Written lists the files that Write left in dir.
func Written(dir string) []string {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	return written(root)
}

func holds(root *os.Root, name string, content []byte) bool {
	found, err := root.ReadFile(name)
	return err == nil && bytes.Equal(found, content)
}

func written(root *os.Root) []string {
	names, _ := root.ReadFile(manifest) // Without a list, nothing is known to be ours.
	return strings.Fields(string(names))
}

func list(root *os.Root, names []string) error {
	const draft = manifest + ".new"
	if err := root.WriteFile(draft, []byte(strings.Join(names, "\n")+"\n"), 0o644); err != nil {
		return err
	}
	return root.Rename(draft, manifest)
}
