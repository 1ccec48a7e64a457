// Package jsontree reads JSON of unknown shape without losing anything:
// numbers keep their digits, and objects keep their order and repeated keys.
package jsontree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is the deepest nesting that Parse accepts.
const MaxDepth = 32

// ErrTooDeep is returned for nesting past MaxDepth.
var ErrTooDeep = fmt.Errorf("nested more than %d levels deep", MaxDepth)

// Kind is a JSON type.
type Kind byte

// The JSON types.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// IsContainer reports whether the kind is Array or Object.
func (k Kind) IsContainer() bool { return k == Array || k == Object }

// Node is one JSON value.
type Node struct {
	Kind Kind
	// Key is the value's name in the object that holds it.
	Key string
	// Text is a string's content, or a number or boolean as written.
	Text string
	// Children are an array's elements or an object's members.
	Children []*Node
}

// NewString makes a string node.
func NewString(text string) *Node { return &Node{Kind: String, Text: text} }

// NewInt makes a number node.
func NewInt(n int) *Node { return &Node{Kind: Number, Text: strconv.Itoa(n)} }

// NewBool makes a boolean node.
func NewBool(b bool) *Node { return &Node{Kind: Bool, Text: strconv.FormatBool(b)} }

// From converts a Go value as encoding/json would.
func From(value any) (*Node, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

// Parse reads exactly one JSON value.
func Parse(data []byte) (*Node, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true),
		jsontext.AllowInvalidUTF8(true))
	node, err := parse(decoder)
	if err != nil {
		return nil, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the JSON value")
	}
	return node, nil
}

func parse(decoder *jsontext.Decoder) (*Node, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	node := &Node{Kind: Array}
	switch token.Kind() {
	case 'n':
		return &Node{}, nil
	case 't', 'f':
		return NewBool(token.Bool()), nil
	case '0':
		return &Node{Kind: Number, Text: token.String()}, nil
	case '"':
		return NewString(token.String()), nil
	case '{':
		node.Kind = Object
	}
	if decoder.StackDepth() > MaxDepth {
		return nil, ErrTooDeep
	}
	for next := decoder.PeekKind(); next != ']' && next != '}'; next = decoder.PeekKind() {
		var key string
		if node.Kind == Object {
			if token, err = decoder.ReadToken(); err != nil {
				return nil, err
			}
			key = token.String()
		}
		child, err := parse(decoder)
		if err != nil {
			return nil, err
		}
		child.Key = key
		node.Children = append(node.Children, child)
	}
	_, err = decoder.ReadToken()
	return node, err
}

// Get returns an object's member, or nil. It is safe on a nil node, so calls can be chained.
func (n *Node) Get(key string) *Node {
	if n == nil || n.Kind != Object {
		return nil
	}
	for _, child := range n.Children {
		if child.Key == key {
			return child
		}
	}
	return nil
}

// Scalar returns the text of a string, number or boolean, and "" for anything else.
func (n *Node) Scalar() string {
	if n == nil {
		return ""
	}
	return n.Text
}

// Set adds a member to an object, or replaces the one of that name.
func (n *Node) Set(key string, value *Node) {
	value.Key = key
	if old := n.Get(key); old != nil {
		*old = *value
		return
	}
	n.Children = append(n.Children, value)
}

// Remove deletes an object's member.
func (n *Node) Remove(key string) {
	n.Children = slices.DeleteFunc(n.Children, func(child *Node) bool { return child.Key == key })
}

// Merge sets each of other's members on n. Anything but an object adds nothing.
func (n *Node) Merge(other *Node) {
	if other != nil && other.Kind == Object {
		for _, member := range other.Children {
			n.Set(member.Key, member)
		}
	}
}

// Walk visits n and then everything that it holds once visit has seen it.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, child := range n.Children {
		child.Walk(visit)
	}
}

// Bytes returns compact JSON.
func (n *Node) Bytes() []byte { return n.appendTo(nil) }

// MarshalJSON implements json.Marshaler.
func (n *Node) MarshalJSON() ([]byte, error) { return n.Bytes(), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (n *Node) UnmarshalJSON(data []byte) error {
	parsed, err := Parse(data)
	if err == nil {
		*n = *parsed
	}
	return err
}

func (n *Node) appendTo(out []byte) []byte {
	switch n.Kind {
	case Null:
		return append(out, "null"...)
	case Bool, Number:
		return append(out, n.Text...)
	case String:
		return appendQuoted(out, n.Text)
	}
	open, shut := byte('['), byte(']')
	if n.Kind == Object {
		open, shut = '{', '}'
	}
	out = append(out, open)
	for i, child := range n.Children {
		if i > 0 {
			out = append(out, ',')
		}
		if n.Kind == Object {
			out = append(appendQuoted(out, child.Key), ':')
		}
		out = child.appendTo(out)
	}
	return append(out, shut)
}

func appendQuoted(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // Invalid UTF-8 is reported, and replaced all the same.
	return out
}
