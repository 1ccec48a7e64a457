package tools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/state/settings"
)

// Arguments are a call's arguments, checked and normalised. This one value is digested, previewed and sent.
type Arguments struct {
	// Own holds the tool's own arguments, in catalog order.
	Own json.RawMessage
	// Public is Own without its secrets.
	Public *jsontree.Node
	Control
}

// Control holds the arguments that the gate reads.
type Control struct {
	PeriodArgs
	Limit          int    `json:"limit"`
	Cursor         string `json:"cursor"`
	IdempotencyKey string `json:"idempotency_key"`
	AllowDuplicate bool   `json:"allow_duplicate"`
	Confirm        bool   `json:"confirm"`
	Fingerprint    string `json:"fingerprint"`
	Token          string `json:"confirmation_token"`
	Code           string `json:"confirmation_code"`
}

// maxProblems keeps an error readable when every one of 500 items is wrong.
const maxProblems = 20

// Decode checks raw arguments against the tool's parameters, and reports all problems together.
func (t *Tool) Decode(raw []byte, rules settings.Settings) (Arguments, error) {
	if raw = bytes.TrimSpace(raw); len(raw) == 0 || string(raw) == "null" {
		raw = []byte("{}")
	}
	given, err := jsontree.Parse(raw)
	if err != nil {
		return Arguments{}, fault.New(fault.InvalidArguments, "the arguments cannot be read: %v", err)
	}
	d := &decoder{rules: rules}
	all := d.value(Param{Type: Object, Fields: t.AllParams()}, given, "")
	if extra := len(d.problems) - maxProblems; extra > 0 {
		d.problems = append(d.problems[:maxProblems], fmt.Sprintf("and %d more", extra))
	}
	if len(d.problems) > 0 {
		return Arguments{}, fault.New(fault.InvalidArguments, "%s", strings.Join(d.problems, "; "))
	}
	own, control := &jsontree.Node{Kind: jsontree.Object}, &jsontree.Node{Kind: jsontree.Object}
	args := Arguments{Public: &jsontree.Node{Kind: jsontree.Object}}
	for _, member := range all.Children {
		at := slices.IndexFunc(t.Params, func(p Param) bool { return p.Name == member.Key })
		if at < 0 {
			control.Children = append(control.Children, member)
			continue
		}
		own.Children = append(own.Children, member)
		if !t.Params[at].Secret {
			args.Public.Children = append(args.Public.Children, member)
		}
	}
	args.Own = own.Bytes()
	err = json.Unmarshal(control.Bytes(), &args.Control)
	return args, err
}

type decoder struct {
	rules    settings.Settings
	problems []string
}

func (d *decoder) problem(path, format string, args ...any) {
	d.problems = append(d.problems, cmp.Or(path, "the arguments")+" "+fmt.Sprintf(format, args...))
}

// value returns the normal form of given. After a problem its result is not used.
func (d *decoder) value(param Param, given *jsontree.Node, path string) *jsontree.Node {
	switch param.Type {
	case Object, JSON:
		if given = unwrapped(given); given.Kind != jsontree.Object {
			d.problem(path, "must be a JSON object")
			return given
		}
		if param.Type == JSON {
			d.checkRepeats(given, path)
			return given
		}
		return d.object(param.Fields, given, path)
	case Array:
		return d.array(param, unwrapped(given), path)
	}
	if given.Kind == jsontree.Null || given.Kind.IsContainer() {
		d.problem(path, "must be a single %s", jsonTypes[param.Kind()])
		return given
	}
	normal, err := param.scalar(given, d.rules)
	if err != nil {
		d.problem(path, "%v", err)
		return given
	}
	return normal
}

// unwrapped reads JSON that a client sent inside a string.
func unwrapped(given *jsontree.Node) *jsontree.Node {
	if given.Kind == jsontree.String {
		if inner, err := jsontree.Parse([]byte(given.Text)); err == nil && inner.Kind.IsContainer() {
			return inner
		}
	}
	return given
}

func (d *decoder) checkRepeats(root *jsontree.Node, path string) {
	root.Walk(func(node *jsontree.Node) {
		seen := map[string]bool{}
		for _, member := range node.Children {
			if node.Kind == jsontree.Object && seen[member.Key] {
				d.problem(path, "has %s twice", lang.Quote(lang.Clip(member.Key, 40)))
			}
			seen[member.Key] = true
		}
	})
}

func (d *decoder) object(fields []Param, given *jsontree.Node, path string) *jsontree.Node {
	if path != "" {
		path += "."
	}
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	unknown := false
	for _, member := range given.Children {
		if !slices.Contains(names, member.Key) {
			unknown = true
			d.problem(path+lang.Quote(lang.Clip(member.Key, 40)), "is not an argument")
		} else if given.Get(member.Key) != member {
			d.problem(path+member.Key, "is given twice")
		}
	}
	if unknown {
		d.problems = append(d.problems, "the arguments are: "+cmp.Or(strings.Join(names, ", "), "none"))
	}
	normal := &jsontree.Node{Kind: jsontree.Object}
	for _, field := range fields {
		member := given.Get(field.Name)
		blank := member != nil && member.Kind == jsontree.String && strings.TrimSpace(member.Text) == ""
		switch omitted := member == nil || member.Kind == jsontree.Null || blank; {
		case blank && field.Pointer && field.clearable():
			normal.Set(field.Name, jsontree.NewString(""))
		// An empty amount is more likely a mistake than a wish for the default.
		case !omitted, blank && field.Type == Money:
			normal.Set(field.Name, d.value(field, member, path+field.Name))
		case field.Required:
			d.problem(path+field.Name, "is required")
		case field.Type == Currency && field.Default == "setting":
			normal.Set(field.Name, jsontree.NewString(d.rules.Currency))
		case field.Default != "":
			normal.Set(field.Name, d.value(field, jsontree.NewString(field.Default), path+field.Name))
		}
	}
	return normal
}

func (p Param) clearable() bool {
	return jsonTypes[p.Kind()] == "string" && p.Type != Money && p.Enum == nil
}

func (d *decoder) array(param Param, given *jsontree.Node, path string) *jsontree.Node {
	items := given.Children
	if given.Kind != jsontree.Array {
		items = []*jsontree.Node{given} // One value stands for a list of one.
	}
	normal := &jsontree.Node{Kind: jsontree.Array}
	switch limit := cmp.Or(param.Max, MaxLimit); {
	case len(items) > limit:
		d.problem(path, "has %d items, and the limit is %d", len(items), limit)
		return normal
	case len(items) == 0 && param.Required:
		d.problem(path, "must not be empty")
	}
	for i, item := range items {
		normal.Children = append(normal.Children, d.value(*param.Items, item, fmt.Sprintf("%s[%d]", path, i)))
	}
	return normal
}
