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

// WithCommerce returns the tool with an argument that names the call's commerce.
// Its schema lists no names, which would be repeated in every tool.
func (t *Tool) WithCommerce() *Tool {
	copied := *t
	copied.takesCommerce = !t.hasOwnCommerce()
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
