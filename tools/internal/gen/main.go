// Command gen derives from catalog.yaml everything that would otherwise repeat it:
// each toolset's argument structs, its page of the tool reference, and a snapshot
// of its schemas, so that a change which a model would see shows in review.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"tilopay-mcp/tools"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	source, err := os.ReadFile("catalog.yaml")
	if err != nil {
		return err
	}
	catalog, err := tools.Parse(source)
	if err != nil {
		return err
	}
	for _, section := range catalog.Toolsets {
		if len(section.Tools) == 0 {
			continue
		}
		code, codeErr := argumentStructs(section)
		schemas, schemaErr := snapshot(section)
		err = errors.Join(err, codeErr, schemaErr,
			write(filepath.Join("tools", section.Name, "args_gen.go"), code),
			write(filepath.Join("tools", "all", "testdata", section.Name+".jsonl"), schemas),
			write(filepath.Join("docs", "tools", section.Name+".md"), reference(section)))
	}
	return err
}

func write(path string, data []byte) error {
	if data == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

func reference(section *tools.Section) []byte {
	page := fmt.Appendf(nil, "<!-- Generated from catalog.yaml by `go generate`. -->\n\n# Tools: %s\n\n%s\n\n"+
		"[The tool reference](../tools.md) explains access levels, shared arguments and results.\n\n",
		section.Name, section.Doc)
	for _, tool := range section.Tools {
		page = append(page, tool.Manual()...)
	}
	return append(bytes.TrimSpace(page), '\n')
}

func snapshot(section *tools.Section) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	for _, tool := range section.Tools {
		err := encoder.Encode(struct {
			Name        string          `json:"name"`
			Title       string          `json:"title"`
			Description string          `json:"description"`
			Schema      json.RawMessage `json:"inputSchema"`
			Hints       tools.Hints     `json:"annotations"`
		}{tool.Name, tool.Title.EN, tool.Description, tool.Schema(), tool.Hints()})
		if err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}
