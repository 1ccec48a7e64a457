package doctor

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/lang"
)

// Field is one place in a reply.
type Field struct {
	// Path is written as in response[].amount.
	Path  string   `json:"path"`
	Types []string `json:"types"`
	// Match is "expected", "new" or "not seen". It is empty where nothing was expected.
	Match string `json:"match,omitempty"`
}

// shape holds the types seen at each path.
type shape map[string]map[jsontree.Kind]bool

// shapeOf keeps no value, and no sign of how many rows there are.
func shapeOf(body *jsontree.Node) shape {
	seen := shape{}
	masked := map[string]string{}
	var visit func(path string, node *jsontree.Node)
	visit = func(path string, node *jsontree.Node) {
		if seen[path] == nil {
			seen[path] = map[jsontree.Kind]bool{}
		}
		seen[path][node.Kind] = true
		for _, child := range node.Children {
			if node.Kind == jsontree.Array {
				visit(path+"[]", child)
				continue
			}
			if masked[child.Key] == "" {
				masked[child.Key] = mask(child.Key)
			}
			visit(strings.TrimPrefix(path+"."+masked[child.Key], "."), child)
		}
	}
	visit("", body)
	if body.Kind == jsontree.Object {
		delete(seen, "")
	}
	return seen
}

func compare(seen shape, expected []string) (fields []Field) {
	names := map[jsontree.Kind]string{
		jsontree.Null:   "null",
		jsontree.Bool:   "boolean",
		jsontree.Number: "number",
		jsontree.String: "string",
		jsontree.Array:  "array",
		jsontree.Object: "object",
	}
	all := slices.AppendSeq(slices.Clone(expected), maps.Keys(seen))
	slices.Sort(all)
	for _, path := range slices.Compact(all) {
		field := Field{Path: path, Types: []string{}}
		for _, kind := range slices.Sorted(maps.Keys(seen[path])) {
			field.Types = append(field.Types, names[kind])
		}
		switch {
		case seen[path] == nil:
			field.Match = "not seen"
		case slices.Contains(expected, path):
			field.Match = "expected"
		case len(expected) > 0:
			field.Match = "new"
		}
		fields = append(fields, field)
	}
	return fields
}

//go:embed words.txt
var wordList string

var (
	vocabulary = sync.OnceValue(func() []string { return strings.Fields(wordList) })
	identifier = lang.Pattern(`^[A-Za-z_][A-Za-z0-9_]{0,59}$`)
	word       = lang.Pattern(`[A-Z]?[a-z0-9]+|[A-Z][A-Z0-9]*`)
)

// mask makes a key safe to show. An object can be keyed by a name, an email or a token, and no
// pattern tells "ana" from a field. So only words of a fixed vocabulary pass, and any other becomes *.
func mask(key string) string {
	if !identifier().MatchString(key) {
		return "*"
	}
	hidden, shown := 0, 0
	masked := word().ReplaceAllStringFunc(key, func(part string) string {
		lower := strings.ToLower(part)
		if slices.Contains(vocabulary(), lower) || slices.Contains(vocabulary(), strings.TrimSuffix(lower, "s")) {
			shown++
			return part
		}
		hidden++
		return "*"
	})
	if hidden > shown { // Hardly a field's name, and the few words in it may be chance.
		return "*"
	}
	return masked
}
