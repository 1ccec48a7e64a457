// Package interop tests the program against the TypeScript SDKs, MCP Inspector
// and the bundle tools. Its tests need `npm ci --ignore-scripts` in this folder.
package interop
