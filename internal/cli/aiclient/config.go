package aiclient

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/base/jsontree"
)

// read returns the client's configuration. A missing or blank file is an empty one.
func (c Client) read() (*document, error) {
	text, err := os.ReadFile(c.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	doc, err := parse(text, c.section, c.lenient)
	if err != nil {
		return nil, fmt.Errorf("%s is not a configuration that %s can read (%w)", c.Path, c.Title, err)
	}
	return doc, nil
}

// Entry returns the client's entry of that name, or nil.
func (c Client) Entry(name string) (*Entry, error) {
	doc, err := c.read()
	if err != nil {
		return nil, err
	}
	text := doc.server(name)
	if text == nil {
		return nil, nil
	}
	var entry Entry
	if json.Unmarshal(text, &entry) != nil {
		return &Entry{}, nil // It starts nothing, and installing replaces it.
	}
	return &entry, nil
}

// Snippet is a whole configuration that holds only this entry.
func (c Client) Snippet(name string, entry Entry) ([]byte, error) {
	entry.Type = c.transport
	return json.MarshalIndent(map[string]map[string]Entry{c.section: {name: entry}}, "", indentation)
}

// Installed says what Install did.
type Installed struct {
	Changed bool `json:"changed"`
	// Backup holds the file as it was, if there was one and it changed.
	Backup string `json:"backup,omitempty"`
}

// Install adds or updates one entry. Every byte outside it stays, and a file that does not parse is left alone.
func (m Machine) Install(c Client, name string, entry Entry, now time.Time) (Installed, error) {
	text, err := m.withEntry(c, name, entry)
	if text == nil {
		return Installed{}, err
	}
	backup, err := replace(c.Path, text, now)
	return Installed{Changed: err == nil, Backup: backup}, err
}

// Has reports whether Install would find nothing to change.
func (m Machine) Has(c Client, name string, entry Entry) (bool, error) {
	text, err := m.withEntry(c, name, entry)
	return text == nil && err == nil, err
}

// withEntry returns the client's file with the entry in it, or nil if it has it already.
func (m Machine) withEntry(c Client, name string, entry Entry) ([]byte, error) {
	doc, err := c.read()
	if err != nil {
		return nil, fmt.Errorf("nothing was changed: %w. Repair it or move it aside, and try again", err)
	}
	entry.Type = c.transport
	value, err := jsontree.From(entry)
	if err != nil {
		return nil, err
	}
	if old, err := jsontree.Parse(doc.server(name)); err == nil && old.Kind == jsontree.Object {
		before := old.Bytes()
		value = m.update(old, value)
		if bytes.Equal(value.Bytes(), before) {
			return nil, nil
		}
	}
	if err := doc.setServer(name, value); err != nil {
		return nil, err
	}
	return doc.tree.Pack(), nil
}

// Remove deletes one entry, if it is there, with the same care as Install.
func (c Client) Remove(name string, now time.Time) error {
	doc, err := c.read()
	if err != nil || doc.server(name) == nil {
		return err
	}
	doc.removeServer(name)
	_, err = replace(c.Path, doc.tree.Pack(), now)
	return err
}

// update lays fresh over old, and keeps what the person added to it, such as a proxy variable.
func (m Machine) update(old, fresh *jsontree.Node) *jsontree.Node {
	if env := old.Get("env"); env != nil && env.Kind == jsontree.Object {
		env.Children = slices.DeleteFunc(env.Children, func(variable *jsontree.Node) bool {
			return slices.Contains(m.carried(), variable.Key) && fresh.Get("env").Get(variable.Key) == nil
		})
		env.Merge(fresh.Get("env"))
		fresh.Remove("env")
	}
	old.Merge(fresh)
	return old
}

// replace writes a file atomically, through any symbolic link and with the mode it had, after copying it aside.
func replace(path string, text []byte, now time.Time) (backup string, err error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return "", err
		}
		return "", home.WriteFile(path, text)
	}
	old, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	backup = path + now.Format(".20060102-150405.bak")
	for n := 2; exists(backup); n++ {
		backup = fmt.Sprintf("%s.%s-%d.bak", path, now.Format("20060102-150405"), n)
	}
	if err := home.WriteFile(backup, old); err != nil {
		return "", err
	}
	if err := home.WriteFile(path, text); err != nil {
		return backup, err
	}
	return backup, os.Chmod(path, info.Mode().Perm())
}
