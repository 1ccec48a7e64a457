package simulation

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// checker type-checks edited packages against their compiled dependencies, which is far quicker than building each.
type checker struct {
	files    *token.FileSet
	importer types.Importer
	// sources holds each package's Go files, by folder.
	sources map[string][]string
}

func newChecker(t *testing.T) *checker {
	listing, err := exec.Command("go", "list", "-export", "-deps", "-json=ImportPath,Export,Dir,GoFiles",
		"tilopay-mcp/internal/gate", "tilopay-mcp/tools/all").Output()
	if err != nil {
		t.Fatal(err)
	}
	c := &checker{files: token.NewFileSet(), sources: map[string][]string{}}
	exports := map[string]string{}
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var listed struct {
			ImportPath, Export, Dir string
			GoFiles                 []string
		}
		if err := decoder.Decode(&listed); err != nil {
			t.Fatal(err)
		}
		exports[listed.ImportPath] = listed.Export
		c.sources[listed.Dir] = listed.GoFiles
	}
	c.importer = importer.ForCompiler(c.files, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[path])
	})
	return c
}

// check fails if the package of an edited file does not compile. The overlay maps paths to their replacements.
func (c *checker) check(t *testing.T, edited string, overlay map[string]string) {
	dir := filepath.Dir(edited)
	var parsed []*ast.File
	for _, name := range c.sources[dir] {
		path := filepath.Join(dir, name)
		if replacement, ok := overlay[path]; ok {
			path = replacement
		}
		file, err := parser.ParseFile(c.files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		parsed = append(parsed, file)
	}
	if len(parsed) == 0 {
		t.Fatalf("%s is in no package that the simulation runs", edited)
	}
	config := types.Config{Importer: c.importer}
	if _, err := config.Check(dir, c.files, parsed, nil); err != nil {
		t.Fatalf("with this edit %s does not compile: %v", edited, err)
	}
}
