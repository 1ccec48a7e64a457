package main

import (
	"cmp"
	"fmt"
	"go/format"
	"strings"

	"tilopay-mcp/tools"
)

// argumentStructs returns a toolset's args_gen.go, or nil if the relay serves all of its tools.
func argumentStructs(section *tools.Section) ([]byte, error) {
	var code strings.Builder
	for _, tool := range section.Tools {
		if tool.Source == tools.FromHosted {
			continue
		}
		first, rest, _ := strings.Cut(strings.TrimPrefix(tool.Name, "tilopay_"), "_")
		name := first + goName(rest)
		writeStruct(&code, name+"Args", name, tool.Params)
		fmt.Fprintf(&code, "func (%sArgs) Tool() string { return %q }\n\n", name, tool.Name)
	}
	if code.Len() == 0 {
		return nil, nil
	}
	imports := ""
	if strings.Contains(code.String(), "json.") {
		imports += "import \"encoding/json\"\n"
	}
	if strings.Contains(code.String(), "money.") {
		imports += "import \"tilopay-mcp/internal/base/money\"\n"
	}
	return format.Source(fmt.Appendf(nil,
		"// Code generated from catalog.yaml by go generate. DO NOT EDIT.\n\npackage %s\n\n%s\n%s",
		section.Name, imports, &code))
}

// writeStruct also declares the structs of nested objects, named from stem.
func writeStruct(code *strings.Builder, name, stem string, params []tools.Param) {
	var fields strings.Builder
	for _, param := range params {
		kind := goType(code, stem+goName(param.Name), param)
		if param.Pointer {
			kind = "*" + kind
		}
		fmt.Fprintf(&fields, "%s %s `json:%q`\n", goName(param.Name), kind, param.Name)
	}
	fmt.Fprintf(code, "type %s struct {\n%s}\n\n", name, &fields)
}

func goType(code *strings.Builder, name string, param tools.Param) string {
	switch param.Type {
	case tools.Array:
		return "[]" + goType(code, name+"Item", *param.Items)
	case tools.Object:
		writeStruct(code, name, name, param.Fields)
		return name
	}
	return cmp.Or(map[tools.Type]string{
		tools.Int:    "int",
		tools.Number: "json.Number",
		tools.Bool:   "bool",
		tools.Money:  "money.Amount",
		tools.JSON:   "json.RawMessage",
	}[param.Type], "string")
}

func goName(name string) (exported string) {
	if name == "tool" {
		return "ToolName" // Tool is the struct's method.
	}
	for word := range strings.SplitSeq(strings.Replace(name, "Id", "_id", 1), "_") {
		switch word {
		case "":
		case "id", "url", "qr", "api":
			exported += strings.ToUpper(word)
		default:
			exported += strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return exported
}
