package jsontree

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"testing"
)

// FuzzParse holds Parse to encoding/json: they accept the same texts, and writing one back changes no value.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a":1,"a":[2.50,null,"\u00f1"]}`, `9007199254740993`, `{"a":1} x`, `[[[`, "\"\xff\"", `{"a"}`, `[1,]`} {
		f.Add([]byte(seed))
	}
	decode := func(data []byte) (value any) {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		_ = decoder.Decode(&value) // A failure leaves nil, which then differs.
		return value
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		node, err := Parse(bytes.Clone(data))
		if !errors.Is(err, ErrTooDeep) && (err == nil) != json.Valid(data) {
			t.Fatalf("Parse(%q): %v", data, err)
		}
		if err == nil && !reflect.DeepEqual(decode(data), decode(node.Bytes())) {
			t.Fatalf("%q came back as %q", data, node.Bytes())
		}
	})
}
