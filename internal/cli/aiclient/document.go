package aiclient

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/jsontree"
)

const indentation = "  "

// document is a JSON file that is edited in place, so that its comments and layout survive.
type document struct {
	text []byte
	// plain is text with spaces over whatever strict JSON lacks. Offsets in the two agree.
	plain []byte
}

func parse(text []byte, lenient bool) (document, error) {
	// Notepad puts a byte order mark first, which the clients' JSON parsers refuse.
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	plain := text
	if lenient {
		plain = blank(blank(text, `//[^\n]*|/\*(?s:.*?)\*/`), `,\s*[\]}]`)
	}
	if len(bytes.TrimSpace(plain)) == 0 {
		return parse(bytes.TrimLeft(append(text, "\n{}\n"...), " \t\r\n"), lenient)
	}
	err := json.Unmarshal(plain, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("the JSON breaks at line %d", 1+bytes.Count(text[:max(0, syntax.Offset-1)], []byte("\n")))
	}
	return document{text, plain}, err
}

// blank puts spaces over each match outside a string. Of a trailing comma's match, only the comma goes.
func blank(text []byte, pattern string) []byte {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|`+pattern).ReplaceAllFunc(text, func(match []byte) []byte {
		switch match[0] {
		case '"':
			return match
		case ',':
			return append([]byte(" "), match[1:]...)
		}
		return bytes.Repeat([]byte(" "), len(match))
	})
}

// place is where a value is or, if some of its path is missing, the object that lacks it.
type place struct {
	start, end, depth int
	// previous is where the member before it ends, or else where their object opens.
	previous int
	missing  []string
}

// find follows a path of members. Of a repeated name it takes the last, as JavaScript does.
func (d document) find(path ...string) (place, error) {
	at := place{start: len(d.plain) - len(bytes.TrimLeft(d.plain, " \t\r\n")), end: len(bytes.TrimRight(d.plain, " \t\r\n"))}
	for i, wanted := range path {
		decoder := json.NewDecoder(bytes.NewReader(d.plain[at.start:at.end]))
		if opening, _ := decoder.Token(); opening != json.Delim('{') { // The document has been parsed once already.
			return at, fmt.Errorf("%s is not an object", append([]string{"the whole"}, path...)[i])
		}
		next := place{start: at.start, end: at.end, depth: i, missing: path[i:]}
		for previous := at.start + 1; decoder.More(); previous = at.start + int(decoder.InputOffset()) {
			var value json.RawMessage
			name, _ := decoder.Token()
			if err := decoder.Decode(&value); err != nil {
				return at, err
			}
			if end := at.start + int(decoder.InputOffset()); name == wanted {
				next = place{start: end - len(value), end: end, depth: i + 1, previous: previous}
			}
		}
		if at = next; at.missing != nil {
			break
		}
	}
	return at, nil
}

// with returns the text with value at a place. A new member goes first, where no comma or comment is in its way.
func (d document) with(at place, value *jsontree.Node) []byte {
	if at.missing == nil {
		return slices.Concat(d.text[:at.start], d.format("", value, at.depth, ""), d.text[at.end:])
	}
	for _, name := range slices.Backward(at.missing[1:]) {
		object := &jsontree.Node{Kind: jsontree.Object}
		object.Set(name, value)
		value = object
	}
	before := fmt.Sprintf("\n%s%q: ", strings.Repeat(indentation, at.depth+1), at.missing[0])
	after := ","
	if len(bytes.TrimSpace(d.plain[at.start+1:at.end-1])) == 0 {
		after = "\n" + strings.Repeat(indentation, at.depth)
	}
	return slices.Concat(d.text[:at.start+1], d.format(before, value, at.depth+1, after), d.text[at.start+1:])
}

// without returns the text less the member at a place, and the comma that went with it.
func (d document) without(at place) []byte {
	name := at.previous + bytes.IndexByte(d.plain[at.previous:], '"')
	before, after := slices.Clone(d.text[:name]), slices.Clone(d.text[at.end:])
	if rest := bytes.TrimLeft(d.plain[at.end:], " \t\r\n"); rest[0] == ',' {
		comma := len(after) - len(rest)
		after = slices.Delete(after, comma, comma+1)
	} else if comma := bytes.IndexByte(d.plain[at.previous:name], ','); comma >= 0 {
		before = slices.Delete(before, at.previous+comma, at.previous+comma+1)
	}
	return append(bytes.TrimRight(before, " \t"), bytes.TrimLeft(after, " \t")...)
}

// format indents a value between two texts, with the document's line endings.
func (d document) format(before string, value *jsontree.Node, depth int, after string) []byte {
	out := bytes.NewBufferString(before)
	_ = json.Indent(out, value.Bytes(), strings.Repeat(indentation, depth), indentation) // A tree is valid JSON.
	out.WriteString(after)
	if bytes.Contains(d.text, []byte("\r\n")) {
		return bytes.ReplaceAll(out.Bytes(), []byte("\n"), []byte("\r\n"))
	}
	return out.Bytes()
}
