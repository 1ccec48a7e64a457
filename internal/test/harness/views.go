package harness

import "github.com/modelcontextprotocol/go-sdk/mcp"

// ShowsViews makes a client declare MCP Apps.
func ShowsViews() *mcp.ClientOptions {
	capabilities := &mcp.ClientCapabilities{}
	types := map[string]any{"mimeTypes": []string{"text/html;profile=mcp-app"}}
	capabilities.AddExtension("io.modelcontextprotocol/ui", types)
	return &mcp.ClientOptions{Capabilities: capabilities}
}
