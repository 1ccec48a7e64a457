package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jedib0t/go-pretty/v6/table"

	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/cli/console"
)

// showsPerson reports whether output is for reading, and not JSON.
func (a *app) showsPerson() bool { return !a.json && console.IsTerminal(a.Stdout) }

// print shows a value as tables on a terminal, and as JSON anywhere else or under --json.
func (a *app) print(value any) error {
	node, err := jsontree.From(value)
	if err != nil {
		return err
	}
	if !a.showsPerson() {
		_, err := fmt.Fprintf(a.Stdout, "%s\n", node.Bytes())
		return err
	}
	_, err = fmt.Fprintln(a.Stdout, a.Inert(strings.TrimRight(layout(node, "", a.Width()), "\n")))
	return err
}

// layout writes an object as indented lines, and a list of objects as a table.
func layout(node *jsontree.Node, indent string, width int) string {
	if node.Kind == jsontree.Array && len(node.Children) > 0 && node.Children[0].Kind == jsontree.Object {
		return grid(node.Children, indent, width)
	}
	if len(node.Children) == 0 {
		return indent + cmp.Or(node.Text, "(none)") + "\n"
	}
	var out strings.Builder
	for _, child := range node.Children {
		label := indent + "-"
		if node.Kind == jsontree.Object {
			label = indent + lang.OneLine(child.Key) + ":"
		}
		switch {
		case len(child.Children) > 0:
			out.WriteString(label + "\n" + layout(child, indent+"  ", width))
		case child.Kind != jsontree.Null:
			// The bar keeps the later lines of others' text from passing for fields.
			for line := range strings.SplitSeq(cmp.Or(child.Text, "(none)"), "\n") {
				for _, row := range console.Fill(strings.Split(line, " "), " ",
					width-max(utf8.RuneCountInString(label), len(indent)+3)) {
					out.WriteString(label + " " + row + "\n")
					label = indent + "  |"
				}
			}
		}
	}
	return out.String()
}

// grid draws the columns that fit, in order, and writes the other fields under each row.
// None is left out, since a late one may be what says that a sale was declined or a test.
func grid(rows []*jsontree.Node, indent string, width int) string {
	var columns []string
	widest := map[string]int{}
	for _, row := range rows {
		for _, field := range row.Children {
			if text := cell(field); text != "" {
				if !slices.Contains(columns, field.Key) {
					columns = append(columns, field.Key)
				}
				widest[field.Key] = max(widest[field.Key], len(field.Key), len([]rune(text)))
			}
		}
	}
	fitting := 0
	used := len(indent) + 1
	for ; fitting < len(columns); fitting++ {
		used += widest[columns[fitting]] + 3
		if used > width && fitting > 0 {
			break
		}
	}
	writer := table.NewWriter()
	writer.SetStyle(table.StyleLight)
	line := func(text func(column string) string) (cells table.Row) {
		for _, column := range columns[:fitting] {
			cells = append(cells, text(column))
		}
		return cells
	}
	writer.AppendHeader(line(lang.OneLine))
	for _, row := range rows {
		writer.AppendRow(line(func(column string) string { return cell(row.Get(column)) }))
	}
	const headerLines = 3
	var out strings.Builder
	for i, drawn := range strings.Split(writer.Render(), "\n") {
		out.WriteString(indent + drawn + "\n")
		if at := i - headerLines; at >= 0 && at < len(rows) {
			for _, rest := range overflow(rows[at], columns[fitting:], width-len(indent)-4) {
				out.WriteString(indent + "│   " + rest + "\n")
			}
		}
	}
	return out.String()
}

// overflow writes some of a row's fields as lines of "name: value".
func overflow(row *jsontree.Node, columns []string, width int) []string {
	var fields []string
	for _, column := range columns {
		if text := cell(row.Get(column)); text != "" {
			fields = append(fields, console.Fill(strings.Fields(lang.OneLine(column)+": "+text), " ", width)...)
		}
	}
	if fields == nil {
		return nil
	}
	return console.Fill(fields, " · ", width)
}

func cell(node *jsontree.Node) string {
	if node == nil {
		return ""
	}
	parts := []string{node.Text}
	for _, child := range node.Children {
		if node.Kind == jsontree.Object && cell(child) != "" {
			parts = append(parts, child.Key+"="+cell(child))
		} else {
			parts = append(parts, cell(child))
		}
	}
	return lang.OneLine(strings.Join(parts, " "))
}
