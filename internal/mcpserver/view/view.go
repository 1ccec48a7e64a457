// Package view is the page that a client with MCP Apps shows beside a result.
//
// The page draws a result by its shape, from the same text that the model reads. It calls
// no tool and loads nothing: only the host could vouch for a button, so none approves anything.
package view

import (
	_ "embed"
	"html"
	"strings"

	"tilopay-mcp/internal/base/lang"
)

// The names that the MCP Apps extension gives things.
const (
	Extension = "io.modelcontextprotocol/ui"
	MediaType = "text/html;profile=mcp-app"
	URI       = "ui://tilopay/view"
)

var (
	//go:embed page.html
	page string
	//go:embed style.css
	style string
	//go:embed words.js
	words string
	//go:embed draw.js
	draw string
	//go:embed host.js
	host string
)

// Page returns the whole view, for a reader of that language in that country.
func Page(language lang.Language, country string) string {
	return strings.NewReplacer(
		"{{locale}}", html.EscapeString(string(language)+"-"+country),
		"{{style}}", style,
		"{{script}}", words+draw+host,
	).Replace(page)
}
