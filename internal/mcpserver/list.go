package mcpserver

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/tools"
)

func (s Server) listTools(ctx context.Context, _ any, _ *mcp.ListToolsRequest, result *mcp.ListToolsResult) {
	visible, err := s.Gate.Visible(ctx, s.Operator)
	if err != nil { // With tools to call, the agent can learn what is wrong and tell the person.
		s.Gate.Logger.Error("list tools", "error", err)
		visible = s.Gate.Offered()
	}
	language := s.settings(ctx).Language
	showsView := s.showsView(ctx)
	result.Tools = make([]mcp.Tool, len(visible))
	for i, tool := range visible {
		result.Tools[i] = Describe(tool, language)
		if tool.View && showsView {
			result.Tools[i].Meta = viewMeta()
		}
	}
}

// Describe gives a tool as a client sees it.
func Describe(tool *tools.Tool, language lang.Language) mcp.Tool {
	return mcp.Tool{
		Name:           tool.Name,
		Title:          tool.Title.In(language),
		Description:    tool.Description,
		RawInputSchema: tool.Schema(),
		Annotations:    annotations(tool.Hints()),
	}
}

// annotations always has the two hints on which clients base their prompts.
// The other two are left out where MCP's default is right, or gives them no meaning.
func annotations(hints tools.Hints) mcp.ToolAnnotation {
	given := mcp.ToolAnnotation{ReadOnlyHint: &hints.ReadOnly, DestructiveHint: &hints.Destructive}
	if hints.Idempotent && !hints.ReadOnly {
		given.IdempotentHint = &hints.Idempotent
	}
	if !hints.OpenWorld {
		given.OpenWorldHint = &hints.OpenWorld
	}
	return given
}
