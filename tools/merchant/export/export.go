// Package export writes files for the merchant into the exports folder.
package export

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
)

// File is the effect of writing one new file. It appears whole or not at all, and
// replaces nothing: if "sales.csv" exists, it becomes "sales-2.csv".
type File struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
	// Data is not stored with the step: a step is sent only by the call that planned it.
	Data []byte `json:"-"`
}

// New returns the effect that writes data under name, which is a file name with no folder.
func New(name string, data []byte) File { return File{name, digest(data), data} }

// Written joins the result of the tool that exported.
type Written struct {
	Path  string `json:"path"`
	Bytes int    `json:"bytes"`
}

// Kind implements tools.Effect.
func (File) Kind() string { return "export.file" }

// Needs implements tools.Effect. A file shows no more than its tool could have answered.
func (File) Needs() tools.Needs { return tools.Needs{Scope: operators.Read} }

// Send implements tools.Outward.
func (f File) Send(_ context.Context, wire *tools.Wire) (tools.Receipt, error) {
	path, err := f.write(wire.Exports)
	if err != nil {
		return tools.Receipt{}, fault.New(fault.Internal,
			"the file could not be written (%v); check that the exports folder is writable and the disk is not full",
			err).With(fault.Unsent)
	}
	return tools.Receipt{Result: Written{path, len(f.Data)}}, nil
}

func (f File) write(folder string) (string, error) {
	if !filepath.IsLocal(f.Name) || strings.ContainsAny(f.Name, `/\`) {
		return "", fmt.Errorf("%q is not a plain file name", f.Name)
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	draft := filepath.Join(folder, tools.NewID(".draft-"))
	if err := home.WriteFile(draft, f.Data); err != nil {
		return "", err
	}
	defer os.Remove(draft)
	for n := 1; ; n++ {
		path := f.candidate(folder, n)
		if err := publish(draft, path); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}

// publish gives the draft its name, unless that is taken.
func publish(draft, path string) error {
	if err := os.Link(draft, path); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// Some file systems have no hard links. There the name is claimed first.
	claim, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(claim.Close(), os.Rename(draft, path))
}

// candidate is the nth path that the file may take.
func (f File) candidate(folder string, n int) string {
	if n == 1 {
		return filepath.Join(folder, f.Name)
	}
	extension := filepath.Ext(f.Name)
	return filepath.Join(folder, fmt.Sprintf("%s-%d%s", strings.TrimSuffix(f.Name, extension), n, extension))
}

type onDisk struct {
	Intact bool   `json:"file_intact"`
	SHA256 string `json:"sha256"`
}

// Observe implements tools.Outward. It looks for a file with the planned content.
func (f File) Observe(_ context.Context, env *tools.Env, probe tools.Probe) (tools.Observation, error) {
	if probe.Sent != nil {
		var written Written
		if err := probe.Sent.Into(&written); err != nil {
			return tools.Observation{}, err
		}
		return f.observe(written.Path)
	}
	for n := 1; ; n++ {
		seen, err := f.observe(f.candidate(env.Exports, n))
		if errors.Is(err, fs.ErrNotExist) {
			// An outcome is unknown only once its sender is gone, so the file will not appear later.
			return tools.Observation{
				Failed: fault.New(fault.NotFound, "the file is not in the exports folder; export it again"),
			}, nil
		}
		if err != nil || seen.Done != nil {
			return seen, err
		}
	}
}

func (f File) observe(path string) (tools.Observation, error) {
	file, err := os.Open(path)
	if err != nil {
		return tools.Observation{}, err
	}
	defer file.Close()
	hash := sha256.New()
	size, err := io.Copy(hash, file)
	if err != nil {
		return tools.Observation{}, err
	}
	sum := fmt.Sprintf("%x", hash.Sum(nil))
	seen := tools.Observation{
		State:   onDisk{sum == f.SHA256, sum},
		Summary: fmt.Sprintf("bytes=%d intact=%t", size, sum == f.SHA256),
	}
	if sum == f.SHA256 {
		seen.Done = &tools.Receipt{Result: Written{path, int(size)}}
	}
	return seen, nil
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
