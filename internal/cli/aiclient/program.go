package aiclient

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/home"
)

// Program returns this program's absolute path. Where the PATH leads to the
// same file, that name is used, since a package manager keeps it across upgrades.
func Program() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if listed, err := exec.LookPath(Name); err == nil && filepath.IsAbs(listed) && sameFile(listed, self) {
		return listed, nil
	}
	return realPath(self), nil
}

// InBundle reports whether a program is the one of an unpacked .mcpb bundle.
func InBundle(program string) bool {
	folder := filepath.Dir(program)
	return filepath.Base(folder) == "server" && exists(filepath.Join(filepath.Dir(folder), "manifest.json"))
}

// OnPath reports whether typing the program's name in a terminal runs this file.
func OnPath(program string) bool {
	listed, err := exec.LookPath(Name)
	return err == nil && sameFile(listed, program)
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// Fleeting reports whether a program is somewhere that gets emptied, tidied or unplugged.
func Fleeting(program string) bool {
	if strings.HasPrefix(program, filepath.Clean(os.TempDir())+string(filepath.Separator)) {
		return true
	}
	places := []string{
		"downloads", "descargas", "desktop", "escritorio", "tmp", "temp", ".cache", "caches", "go-build",
		"volumes", "media",
	}
	folders := strings.Split(strings.ToLower(filepath.ToSlash(filepath.Dir(program))), "/")
	return slices.ContainsFunc(folders, func(folder string) bool { return slices.Contains(places, folder) })
}

// Keep returns a path at which the program will stay: its own or, if that is fleeting, a copy's in dir.
func (m Machine) Keep(program string, dir home.Dir) (string, error) {
	kept := dir.Path("bin", Name)
	if m.OS == "windows" {
		kept += ".exe"
	}
	if !Fleeting(program) || sameFile(program, kept) {
		return program, nil
	}
	code, err := os.ReadFile(program)
	if err != nil {
		return "", err
	}
	if old, _ := os.ReadFile(kept); !bytes.Equal(old, code) { // A missing copy differs too.
		if err := os.MkdirAll(filepath.Dir(kept), 0o700); err != nil {
			return "", err
		}
		if m.OS == "windows" { // It lets a running program be renamed, though not replaced.
			_ = os.Rename(kept, kept+".old")
		}
		if err := home.WriteFile(kept, code); err != nil {
			return "", err
		}
	}
	return kept, os.Chmod(kept, 0o700)
}
