package aiclient

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"tilopay-mcp/internal/base/jsontree"
)

const indentation = "  "

// document is a configuration file as a syntax tree, so that its comments and layout survive an edit.
type document struct {
	tree hujson.Value
	root *hujson.Object
	// section names the member that holds the servers. servers is its value, or nil if it is missing.
	section string
	servers *hujson.Object
	newline string
}

// parse reads a configuration. Only a lenient one may hold comments and trailing commas.
func parse(text []byte, section string, lenient bool) (*document, error) {
	// Notepad puts a byte order mark first, which the clients' JSON parsers refuse.
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	// An object can follow the text only if that is blank, or holds nothing but comments.
	tree, err := hujson.Parse(bytes.TrimLeft(slices.Concat(text, []byte("\n{}\n")), " \t\r\n"))
	if err != nil {
		if tree, err = hujson.Parse(text); err != nil {
			return nil, errors.New("the JSON breaks at " + strings.TrimPrefix(err.Error(), "hujson: "))
		}
	}
	if !lenient {
		if err := checkStrict(tree.Pack()); err != nil {
			return nil, err
		}
	}
	root, isObject := tree.Value.(*hujson.Object)
	if !isObject {
		return nil, errors.New("the whole is not an object")
	}
	doc := &document{tree: tree, root: root, section: section, newline: "\n"}
	if bytes.Contains(text, []byte("\r\n")) {
		doc.newline = "\r\n"
	}
	if at := find(root, section); at >= 0 {
		doc.servers, isObject = root.Members[at].Value.Value.(*hujson.Object)
		if !isObject {
			return nil, fmt.Errorf("%s is not an object", section)
		}
	}
	return doc, nil
}

func checkStrict(text []byte) error {
	err := json.Unmarshal(text, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(text[:max(0, syntax.Offset-1)], []byte("\n"))
		return fmt.Errorf("it allows no comment or trailing comma, and there is one at line %d", line)
	}
	return err
}

// find returns a member's index, or -1. Of a repeated name it takes the last, as JavaScript does.
func find(object *hujson.Object, name string) int {
	if object == nil {
		return -1
	}
	for i, member := range slices.Backward(object.Members) {
		if member.Name.Value.(hujson.Literal).String() == name {
			return i
		}
	}
	return -1
}

// server returns the entry of that name as plain JSON, or nil.
func (d *document) server(name string) []byte {
	at := find(d.servers, name)
	if at < 0 {
		return nil
	}
	entry := d.servers.Members[at].Value.Clone()
	entry.Minimize()
	return entry.Pack()
}

func (d *document) setServer(name string, entry *jsontree.Node) error {
	var indented bytes.Buffer
	if err := json.Indent(&indented, entry.Bytes(), strings.Repeat(indentation, 2), indentation); err != nil {
		return err
	}
	value, err := hujson.Parse(bytes.ReplaceAll(indented.Bytes(), []byte("\n"), []byte(d.newline)))
	if err != nil {
		return err
	}
	if d.servers == nil {
		d.servers = &hujson.Object{}
		d.prepend(d.root, 0, d.section, d.servers)
	}
	if at := find(d.servers, name); at >= 0 {
		d.servers.Members[at].Value.Value = value.Value
	} else {
		d.prepend(d.servers, 1, name, value.Value)
	}
	return nil
}

// prepend adds a member to an object at some depth. It goes first, where no comma or comment is in its way.
func (d *document) prepend(object *hujson.Object, depth int, name string, value hujson.ValueTrimmed) {
	margin := d.newline + strings.Repeat(indentation, depth)
	if len(object.Members) == 0 {
		object.AfterExtra = slices.Concat(hujson.Extra(margin), object.AfterExtra)
	}
	object.Members = slices.Insert(object.Members, 0, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: hujson.Extra(margin + indentation), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value},
	})
}

// removeServer deletes an entry that is there. The comments around it stay, since they may be about its neighbours.
func (d *document) removeServer(name string) {
	at := find(d.servers, name)
	removed := d.servers.Members[at]
	members := slices.Delete(d.servers.Members, at, at+1)
	d.servers.Members = members
	following := &d.servers.AfterExtra
	if at < len(members) {
		following = &members[at].Name.BeforeExtra
	}
	around := slices.Concat(removed.Name.BeforeExtra, removed.Value.AfterExtra)
	if around.IsStandard() {
		around = removed.Value.AfterExtra
	}
	*following = slices.Concat(around, *following)
	// hujson writes a trailing comma if anything follows the last value, and a strict client would refuse that.
	if len(members) > 0 && at == len(members) {
		last := &members[at-1].Value
		*following = slices.Concat(last.AfterExtra, *following)
		last.AfterExtra = nil
	}
}
