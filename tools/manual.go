package tools

import (
	"fmt"
	"strings"
)

// Manual describes the tool in Markdown, for the tool reference and for `tools NAME`.
func (t *Tool) Manual() string {
	var out strings.Builder
	fmt.Fprintf(&out, "## %s\n\n%s\n\n", t.Name, strings.TrimSpace(t.Description+" "+t.Doc))
	fmt.Fprintf(&out, "Access: %s. Needs: %s. Approval: %s. Source: %s.\n\n", t.Access, t.Scope, t.ApprovalLabel(), t.Source)
	if len(t.Params) > 0 {
		out.WriteString("| Argument | Type | Notes |\n|---|---|---|\n")
		writeParams(&out, "", t.Params)
		out.WriteString("\n")
	}
	var shared []string
	for _, param := range t.AllParams()[len(t.Params):] {
		shared = append(shared, "`"+param.Name+"`")
	}
	if shared != nil {
		fmt.Fprintf(&out, "Shared arguments: %s.", strings.Join(shared, ", "))
		if t.Period != "" {
			fmt.Fprintf(&out, " The default period is `%s`.", t.Period)
		}
		out.WriteString("\n\n")
	}
	if t.Basis != "" {
		fmt.Fprintf(&out, "Basis: %s\n\n", t.Basis)
	}
	return out.String()
}

func writeParams(out *strings.Builder, prefix string, params []Param) {
	for _, param := range params {
		element, kind, nested := param, string(param.Kind()), prefix+param.Name+"."
		if param.Items != nil {
			element, kind, nested = *param.Items, "list of "+string(param.Items.Kind()), prefix+param.Name+"[]."
		}
		var notes []string
		note := func(wanted bool, format string, args ...any) {
			if wanted {
				notes = append(notes, strings.TrimSuffix(fmt.Sprintf(format, args...), ".")+".")
			}
		}
		note(param.Required, "Required")
		note(param.Description != "", "%s", param.Description)
		note(param.Doc != "", "%s", param.Doc)
		note(param.clearable(), "`clear` can erase it")
		note(element.Enum != nil, "One of `%s`", strings.Join(element.Enum, "`, `"))
		note(param.Max > 0, "At most %d", param.Max)
		note(param.Default == "setting", "Defaults to the setting `currency`")
		note(param.Default != "" && param.Default != "setting", "Defaults to `%s`", param.Default)
		fmt.Fprintf(out, "| `%s%s` | %s | %s |\n", prefix, param.Name, kind, strings.Join(notes, " "))
		writeParams(out, nested, element.Fields)
	}
}
