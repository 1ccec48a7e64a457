package harness

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Root is the repository's folder.
var Root = sync.OnceValue(func() string {
	dir, _ := os.Getwd() // If that fails, so does the build, with a better message.
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
})

// coverDir is where .ci/coverage wants the binary's counters. Empty builds it without any.
var coverDir = os.Getenv("TILOPAY_MCP_TEST_COVER")

var (
	released = sync.OnceValues(func() (string, error) { return build(".", "tilopay-mcp") })
	hooked   = sync.OnceValues(func() (string, error) { return build("./internal/test/harness/hooked", "hooked") })
)

// Binary builds the program as it is released, and returns its path.
func Binary(t testing.TB) string { return must(t, released) }

// Program builds any command of this module, and returns its path.
func Program(t testing.TB, pkg string) string {
	return must(t, func() (string, error) { return build(pkg, filepath.Base(pkg)) })
}

func must(t testing.TB, binary func() (string, error)) string {
	t.Helper()
	path, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// build keeps its output at a fixed path, so that test packages share one link.
func build(pkg, name string, env ...string) (string, error) {
	// Looking at the sources tells `go test` that its cached results depend on them.
	err := filepath.WalkDir(Root(), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules" || entry.Name() == "dist"):
			return filepath.SkipDir
		case !strings.HasSuffix(path, "_test.go"):
			_, err = os.Stat(path)
		}
		return err
	})
	if err != nil {
		return "", err
	}
	flags := []string{"-ldflags=-s -w", fmt.Sprint("-race=", Race)}
	if coverDir != "" {
		flags = append(flags, "-coverpkg=./...")
	}
	variant := sha256.Sum256(fmt.Append(nil, Root(), flags))
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("tilopay-mcp-test-%d-%.6x", os.Getuid(), variant))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	command := exec.Command("go", slices.Concat([]string{"build", "-o", path}, flags, []string{pkg})...)
	command.Dir = Root()
	if !Race {
		command.Env = append(os.Environ(), "CGO_ENABLED=0")
	}
	command.Env = append(command.Environ(), env...)
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build %s: %w\n%s", pkg, err, output)
	}
	return path, nil
}
