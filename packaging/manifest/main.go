// Command manifest prints a bundle's manifest: manifest.json, for one version and system, with the catalog's tools.
// It runs in the packaging folder.
package main

import (
	"errors"
	"log"
	"os"

	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/all"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: manifest VERSION PLATFORM ENTRY_POINT")
	}
	if err := write(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func write(version, platform, entryPoint string) error {
	template, err := os.ReadFile("manifest.json")
	if err != nil {
		return err
	}
	manifest, err := jsontree.Parse(template)
	if err != nil {
		return err
	}
	listed, listErr := listTools()
	platforms, err := jsontree.From([]string{platform})
	if err := errors.Join(listErr, err); err != nil {
		return err
	}
	manifest.Set("version", jsontree.NewString(version))
	manifest.Set("tools", listed)
	manifest.Get("compatibility").Set("platforms", platforms)
	manifest.Get("server").Set("entry_point", jsontree.NewString(entryPoint))
	_, err = os.Stdout.Write(manifest.Bytes())
	return err
}

// listTools gives what Claude Desktop shows before it installs the bundle.
func listTools() (*jsontree.Node, error) {
	catalog, err := os.ReadFile("../catalog.yaml")
	if err != nil {
		return nil, err
	}
	registry, err := tools.Load(catalog, all.Toolsets())
	if err != nil {
		return nil, err
	}
	type entry struct {
		Name        string `json:"name"`
		Description string `json:"description"`
	}
	var entries []entry
	for _, tool := range registry.Tools() {
		entries = append(entries, entry{tool.Name, tool.Description})
	}
	return jsontree.From(entries)
}
