package tools

import (
	"slices"
	"strings"

	"tilopay-mcp/internal/base/jsontree"
)

// commerceParam names the commerce of one call. A tool that has a parameter of this name keeps it for itself.
const commerceParam = "commerce"

func (t *Tool) hasOwnCommerce() bool {
	return slices.ContainsFunc(t.Params, func(p Param) bool { return p.Name == commerceParam })
}

// Among returns the tool with an argument that names one of these commerces.
func (t *Tool) Among(commerces []string) *Tool {
	if t.hasOwnCommerce() {
		return t
	}
	copied := *t
	copied.commerces = commerces
	return &copied
}

// NamedCommerce returns the commerce that raw arguments name, or "". It comes before Decode,
// which needs that commerce's settings, and leaves every complaint to it.
func (t *Tool) NamedCommerce(raw []byte) string {
	given, err := jsontree.Parse(raw)
	if err != nil || t.hasOwnCommerce() {
		return ""
	}
	named := given.Get(commerceParam)
	if absent(named) {
		return ""
	}
	return strings.ToLower(strings.TrimSpace(named.Text))
}
