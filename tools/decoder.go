package tools

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/internal/state/settings"
)

// maxProblems keeps an error readable when every one of 500 items is wrong.
const maxProblems = 20

// decoder brings arguments to their normal form, and collects what is wrong with them.
// After a problem, the value that a method returns is not used.
type decoder struct {
	rules    settings.Settings
	lacks    map[string]string
	problems []string
	// asTyped is set by DecodeAsTyped.
	asTyped bool
}

func (d *decoder) problem(path, format string, args ...any) {
	d.problems = append(d.problems, cmp.Or(path, "the arguments")+" "+fmt.Sprintf(format, args...))
}

// err reports all the problems together, so that one more call can be right.
func (d *decoder) err() error {
	if len(d.problems) == 0 {
		return nil
	}
	shown := d.problems
	if extra := len(shown) - maxProblems; extra > 0 {
		shown = append(shown[:maxProblems], fmt.Sprintf("and %d more", extra))
	}
	return fault.New(fault.InvalidArguments, "%s", strings.Join(shown, "; "))
}

func (d *decoder) value(param Param, given *jsontree.Node, path string) *jsontree.Node {
	switch param.Type {
	case Object:
		return d.object(param.Fields, unwrapped(given), path)
	case JSON:
		return d.freeObject(unwrapped(given), path)
	case Array:
		return d.array(param, unwrapped(given), path)
	}
	if given.Kind == jsontree.Null || given.Kind.IsContainer() {
		d.problem(path, "must be a single %s", jsonTypes[param.Kind()])
		return given
	}
	if d.asTyped && param.Type == Phone {
		return jsontree.NewString(lang.OneLine(given.Text))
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
	if given.Kind != jsontree.String {
		return given
	}
	inner, err := jsontree.Parse([]byte(given.Text))
	if err != nil || !inner.Kind.IsContainer() {
		return given
	}
	return inner
}

// absent reports whether an argument was left out, or filled as clients fill one that they do not use.
func absent(given *jsontree.Node) bool {
	if given == nil || given.Kind == jsontree.Null {
		return true
	}
	if given.Kind != jsontree.String {
		return false
	}
	text := lang.OneLine(given.Text)
	return text == "" || text == "null"
}

func (d *decoder) object(fields []Param, given *jsontree.Node, path string) *jsontree.Node {
	normal := &jsontree.Node{Kind: jsontree.Object}
	if given.Kind != jsontree.Object {
		d.problem(path, "must be a JSON object")
		return normal
	}
	if path != "" {
		path += "."
	}
	d.checkNames(fields, given, path)
	for _, field := range fields {
		member := given.Get(field.Name)
		switch {
		case !absent(member):
			normal.Set(field.Name, d.value(field, member, path+field.Name))
		case d.asTyped && field.Pointer && member != nil && member.Kind == jsontree.String:
			normal.Set(field.Name, jsontree.NewString(""))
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

// checkNames refuses the members that are unknown or repeated.
func (d *decoder) checkNames(fields []Param, given *jsontree.Node, prefix string) {
	var names []string
	for _, field := range fields {
		names = append(names, field.Name)
	}
	unknown := false
	for _, member := range given.Children {
		switch {
		case prefix == "" && d.lacks[member.Key] != "":
			d.problem(member.Key, "is not an argument: %s", d.lacks[member.Key])
		case !slices.Contains(names, member.Key):
			unknown = true
			d.problem(prefix+quotedKey(member), "is not an argument")
		case given.Get(member.Key) != member:
			d.problem(prefix+member.Key, "is given twice")
		}
	}
	if unknown {
		d.problems = append(d.problems, "the arguments are: "+cmp.Or(strings.Join(names, ", "), "none"))
	}
}

func quotedKey(member *jsontree.Node) string {
	return lang.Quote(redact.Cards(lang.Clip(member.Key, 40)))
}

// freeObject checks an object whose members the catalog does not describe.
func (d *decoder) freeObject(given *jsontree.Node, path string) *jsontree.Node {
	if given.Kind != jsontree.Object {
		d.problem(path, "must be a JSON object")
		return given
	}
	if hasCardNumber(given) {
		d.problem(path, "%v", redact.ErrCardNumber)
	}
	given.Walk(func(node *jsontree.Node) {
		if node.Kind != jsontree.Object {
			return
		}
		seen := map[string]bool{}
		for _, member := range node.Children {
			if seen[member.Key] {
				d.problem(path, "has %s twice", quotedKey(member))
			}
			seen[member.Key] = true
		}
	})
	return given
}

func (d *decoder) array(param Param, given *jsontree.Node, path string) *jsontree.Node {
	items := given.Children
	if given.Kind != jsontree.Array {
		items = []*jsontree.Node{given} // One value stands for a list of one.
	}
	normal := &jsontree.Node{Kind: jsontree.Array}
	limit := cmp.Or(param.Max, MaxLimit)
	if len(items) > limit {
		d.problem(path, "has %d items, and the limit is %d", len(items), limit)
		return normal
	}
	if len(items) == 0 && param.Required {
		d.problem(path, "must not be empty")
	}
	for i, item := range items {
		itemPath := fmt.Sprintf("%s[%d]", path, i)
		normal.Children = append(normal.Children, d.value(*param.Items, item, itemPath))
	}
	return normal
}

// erase sets to "" each argument that clear names. That is the only way for a handler to be given empty text.
func (d *decoder) erase(all *jsontree.Node) {
	names := all.Get(clearParam)
	if names == nil || len(d.problems) > 0 {
		return
	}
	for _, name := range names.Children {
		if all.Get(name.Text).Scalar() != "" {
			d.problem(name.Text, "is both given and named in clear; leave out one of the two")
		}
		all.Set(name.Text, jsontree.NewString(""))
	}
}
