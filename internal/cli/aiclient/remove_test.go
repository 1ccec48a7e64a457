package aiclient

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestRemoveKeepsTheRest(t *testing.T) {
	for before, want := range map[string]string{
		`{"s":{"x":{"a":1},"b":2}}`:             `{"s":{"b":2}}`,
		`{"s":{"a":1,"x":{},"b":2}}`:            `{"s":{"a":1,"b":2}}`,
		`{"s":{"a":1, /* "a", */ "x":{}}}`:      `{"s":{"a":1 /* "a", */ }}`,
		"{\"s\":{\"a\":1, // mine\n\"x\":{},}}": "{\"s\":{\"a\":1 // mine\n}}",
		"{\"s\":{\"a\":1 ,\n  \"x\":{}\n}}":     "{\"s\":{\"a\":1 \n}}",
		`{"s":{"x":{}}}`:                        `{"s":{}}`,
		`{"s":{"a":1}}`:                         `{"s":{"a":1}}`,
	} {
		client := Client{Path: filepath.Join(t.TempDir(), "mcp.json"), section: "s", lenient: true}
		if err := os.WriteFile(client.Path, []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		err := client.Remove("x", time.Now())
		if got, _ := os.ReadFile(client.Path); err != nil || string(got) != want {
			t.Errorf("%s became %s (%v), want %s", before, got, err, want)
		}
	}
}
