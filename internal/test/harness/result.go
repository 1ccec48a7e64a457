package harness

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"tilopay-mcp/internal/base/jsontree"
)

// Result is a tool's answer. Its assertions end the test, and return the result so that they chain.
type Result struct {
	t       testing.TB
	root    *jsontree.Node
	Text    string
	IsError bool
	Image   []byte
}

// Parse reads any JSON as a Result.
func Parse(t testing.TB, text string) Result {
	t.Helper()
	root, err := jsontree.Parse([]byte(text))
	if err != nil {
		t.Fatalf("not JSON (%v): %s", err, text)
	}
	return Result{t: t, root: root, Text: text, IsError: root.Get("error") != nil}
}

func (r Result) node(path string) *jsontree.Node {
	node := r.root
	for key := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		index, err := strconv.Atoi(key)
		switch {
		case node == nil:
		case key == "#":
			node = jsontree.NewInt(len(node.Children))
		case err == nil && node.Kind == jsontree.Array && index < len(node.Children):
			node = node.Children[index]
		default:
			node = node.Get(key)
		}
	}
	return node
}

// Get returns the value at a path such as "items.0.id", or "items.#" for a length.
// A scalar comes as text, anything else as JSON, and what is missing as "".
func (r Result) Get(path string) string {
	node := r.node(path)
	if node == nil || node.Kind == jsontree.String {
		return node.Scalar()
	}
	return string(node.Bytes())
}

// Each returns the elements of the list at path.
func (r Result) Each(path string) (elements []Result) {
	if node := r.node(path); node != nil {
		for _, child := range node.Children {
			elements = append(elements, Result{t: r.t, root: child, Text: string(child.Bytes())})
		}
	}
	return elements
}

// Find returns the first element of the list at path whose field has this value.
func (r Result) Find(path, field, value string) Result {
	r.t.Helper()
	elements := r.Each(path)
	at := slices.IndexFunc(elements, func(element Result) bool { return element.Get(field) == value })
	if at < 0 {
		r.t.Fatalf("%s has no element with %s = %q in %s", path, field, value, r.Text)
	}
	return elements[at]
}

// Is asserts values, given as path, value, path, value. The value "" is also met by a field that is left out,
// but only if its parent is there and the program has a field of that name, so that a mistyped path fails.
func (r Result) Is(pairs ...string) Result {
	r.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		path := pair[0]
		want := pair[1]
		if got := r.Get(path); got != want {
			r.t.Fatalf("%s = %q, want %q in %s", path, got, want, r.Text)
		}
		if r.node(path) == nil {
			r.checkSpelling(path)
		}
	}
	return r
}

func (r Result) checkSpelling(path string) {
	r.t.Helper()
	dot := strings.LastIndex(path, ".")
	parent := path[:dot+1]
	field := path[dot+1:]
	if r.node(parent) == nil {
		r.t.Fatalf("nothing holds %s in %s", path, r.Text)
	}
	source, err := programSource()
	if err != nil {
		r.t.Fatal(err)
	}
	if !strings.Contains(source, `"`+field+`"`) && !strings.Contains(source, `json:"`+field+`,`) {
		r.t.Fatalf("%s is mistyped: no result has a field %q", path, field)
	}
}

// programSource is the text of every Go file that is not a test.
var programSource = sync.OnceValues(func() (string, error) {
	var all strings.Builder
	err := filepath.WalkDir(Root(), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == filepath.Join(Root(), "internal", "test"), entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		text, err := os.ReadFile(path)
		all.Write(text)
		return err
	})
	return all.String(), err
})

// OK asserts that the call neither failed nor stopped for approval.
func (r Result) OK() Result {
	r.t.Helper()
	if r.IsError || r.Get("requires_confirmation") != "" {
		r.t.Fatalf("want a result, got %s", r.Text)
	}
	return r
}

// Done asserts that a write was made.
func (r Result) Done() Result {
	r.t.Helper()
	return r.OK().Is("status", "done")
}

// Fails asserts an error with this code that mentions each of the texts.
func (r Result) Fails(code string, texts ...string) Result {
	r.t.Helper()
	if !r.IsError {
		r.t.Fatalf("want the error %s, got %s", code, r.Text)
	}
	return r.Is("error.code", code).Has(texts...)
}

// Has asserts that each text is somewhere in the result's strings or its JSON.
func (r Result) Has(texts ...string) Result {
	r.t.Helper()
	for _, text := range texts {
		if !r.contains(text) {
			r.t.Fatalf("want %q in %s", text, r.Text)
		}
	}
	return r
}

// Lacks is the opposite of Has.
func (r Result) Lacks(texts ...string) Result {
	r.t.Helper()
	for _, text := range texts {
		if r.contains(text) {
			r.t.Fatalf("want no %q in %s", text, r.Text)
		}
	}
	return r
}

func (r Result) contains(text string) bool {
	found := strings.Contains(r.Text, text)
	r.root.Walk(func(node *jsontree.Node) { found = found || strings.Contains(node.Text, text) })
	return found
}

// Equal ends the test unless got is want.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

// Contains ends the test unless text holds each of the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("want %q in %s", part, text)
		}
	}
}
