package tools

import (
	"fmt"
	"strings"
)

// Manual describes the tool in Markdown, for the tool reference and for `tools NAME`.
func (t *Tool) Manual() string {
	var out strings.Builder
	fmt.Fprintf(&out, "## %s\n\n%s\n\n", t.Name, strings.TrimSpace(t.Description+" "+t.Doc))
	var needs []string
	for _, scope := range t.Scopes() {
		needs = append(needs, string(scope))
	}
	fmt.Fprintf(&out, "Access: %s. Needs: %s. Approval: %s. Source: %s.\n\n",

		t.Access, strings.Join(needs, " and "), t.ApprovalLabel(), t.Source)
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

// writeParams writes a row for each parameter, followed by the rows of its fields.
func writeParams(out *strings.Builder, prefix string, params []Param) {
	for _, param := range params {
		name := prefix + param.Name
		if param.Items == nil {
			fmt.Fprintf(out, "| `%s` | %s | %s |\n", name, param.Kind(), param.notes())
			writeParams(out, name+".", param.Fields)
			continue
		}
		fmt.Fprintf(out, "| `%s` | list of %s | %s |\n", name, param.Items.Kind(), param.notes())
		writeParams(out, name+"[].", param.Items.Fields)
	}
}

func (p Param) notes() string {
	var notes []string
	note := func(sentence string) {
		if sentence != "" {
			notes = append(notes, strings.TrimSuffix(sentence, ".")+".")
		}
	}
	if p.Required {
		note("Required")
	}
	note(p.Description)
	note(p.Doc)
	if p.clearable() {
		note("`clear` can erase it")
	}
	choices := p.Enum
	if p.Items != nil {
		choices = p.Items.Enum
	}
	if choices != nil {
		note("One of `" + strings.Join(choices, "`, `") + "`")
	}
	if p.Max > 0 {
		note(fmt.Sprint("At most ", p.Max))
	}
	if p.Default == "setting" {
		note("Defaults to the setting `currency`")
	} else if p.Default != "" {
		note("Defaults to `" + p.Default + "`")
	}
	return strings.Join(notes, " ")
}
