package importer

import (
	"strings"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/cli/importer/tabular"
)

// entry is a row of a file of products, with its place among the variants of one.
type entry struct {
	*row
	// name tells it from its fellow variants.
	name string
	// parent is the row that has what this one leaves blank.
	parent      *entry
	hasVariants bool
	isTotal     bool
}

// entries links each row to its parent, and names it.
func (im *Import) entries() (entries []*entry) {
	byID := map[string]*entry{}
	byHandle := map[string]*entry{}
	var above *entry
	for r := range im.rows {
		e := &entry{row: r}
		// A sheet made by hand names a product once, beside the first of its sizes.
		switch {
		case e.variant() == "":
			above = nil
		case e.text("name") != "":
			above = e
		case !im.table.Has("parent"):
			e.parent = above
		}
		entries = append(entries, e)
		for _, id := range e.Values("id") {
			byID[id.Text] = e
		}
		// Rows that share a handle follow the first of them.
		if handle := e.text("handle"); handle != "" {
			e.parent = byHandle[handle]
			if e.parent == nil {
				byHandle[handle] = e
			}
		}
	}
	namesakes := map[string]int{}
	for _, e := range entries {
		if parent := byID[strings.TrimPrefix(e.text("parent"), "id:")]; parent != nil && parent != e {
			e.parent = parent
			parent.hasVariants = true
		}
		e.name = plainLine(e.inherited("name"))
		if e.variant() != "" || !e.unpriced() {
			namesakes[lang.Fold(e.name)]++
		}
	}
	for _, e := range entries {
		shared := e.name != "" && namesakes[lang.Fold(e.name)] > 1
		if variant := e.variant(); shared && variant != "" {
			e.name += " - " + variant
		}
		e.nameUnit()
	}
	return entries
}

// variant is the name of the row's variant or, in a file that gives none, its size, colour and the like.
func (e *entry) variant() string {
	var parts []string
	for _, value := range e.variantValues() {
		parts = append(parts, plainLine(value.Text))
	}
	return strings.Join(parts, " / ")
}

func (e *entry) variantValues() []tabular.Value {
	if named := e.Values("variant name"); named != nil && !e.im.table.Chosen("variant") {
		return named
	}
	return e.Values("variant")
}

// inherited returns the row's text for a column, or else its parent's.
func (e *entry) inherited(column string) string {
	text := e.Value(column).Text
	if text == "" && e.parent != nil {
		return e.parent.Value(column).Text
	}
	return text
}
