package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/mcpserver"
	"tilopay-mcp/tools"
)

func (a *app) toolsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tools [NAME]",
		Short: "List the tools that the operator can call, or describe one",
		Example: `  tilopay-mcp tools --toolsets payments
  tilopay-mcp tools tilopay_create_charge`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeCall,
		RunE: func(cmd *cobra.Command, args []string) error {
			g, err := a.gate()
			if err != nil {
				return err
			}
			visible, err := g.Visible(cmd.Context(), a.Operator)
			if err != nil {
				return err
			}
			if len(args) == 0 {
				return a.listTools(visible)
			}
			for _, tool := range append(visible, g.Registry.Tools()...) {
				if tool.Name == args[0] && a.json {
					return a.print(mcpserver.Describe(tool, lang.English))
				} else if tool.Name == args[0] {
					a.Say("%s", strings.TrimSpace(tool.Manual()))
					return nil
				}
			}
			return g.Registry.CheckNames(args)
		},
	}
	a.addServeFlags(cmd)
	return cmd
}

func (a *app) listTools(visible []*tools.Tool) error {
	type row struct {
		Name        string       `json:"name"`
		Access      tools.Access `json:"access"`
		Approval    string       `json:"approval"`
		Description string       `json:"description"`
		Toolset     string       `json:"toolset"`
		Scope       string       `json:"scope"`
	}
	rows := []row{}
	for _, tool := range visible {
		rows = append(rows,
			row{tool.Name, tool.Access, tool.ApprovalLabel(), tool.Description, tool.Toolset, string(tool.Scope)})
	}
	return a.print(rows)
}

// completeCall offers tool names, and then the chosen tool's arguments.
func (a *app) completeCall(_ *cobra.Command, args []string, _ string) (choices []string, _ cobra.ShellCompDirective) {
	g, err := a.gate()
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	if len(args) == 0 {
		for _, tool := range g.Registry.Tools() {
			choices = append(choices, cobra.CompletionWithDesc(tool.Name, tool.Description))
		}
		return choices, cobra.ShellCompDirectiveNoFileComp
	}
	if tool := g.Registry.Tool(args[0]); tool != nil {
		for _, param := range tool.AllParams() {
			choices = append(choices, param.Name+"=")
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
