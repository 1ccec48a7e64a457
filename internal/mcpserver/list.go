package mcpserver

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"

	"tilopay-mcp/tools"
)

func (s Server) listTools(ctx context.Context, _ any, _ *mcp.ListToolsRequest, result *mcp.ListToolsResult) {
	visible, err := s.Gate.Visible(ctx, s.Operator)
	if err != nil { // With tools to call, the agent can learn what is wrong and tell the person.
		s.Gate.Logger.Error("list tools", "error", err)
		visible = s.Gate.Offered()
	}
	result.Tools = make([]mcp.Tool, len(visible))
	for i, tool := range visible {
		result.Tools[i] = Describe(tool)
	}
}

// Describe gives a tool as a model sees it.
func Describe(tool *tools.Tool) mcp.Tool {
	hints := tool.Hints()
	return mcp.Tool{
		Name:           tool.Name,
		Description:    tool.Description,
		RawInputSchema: tool.Schema(),
		Annotations: mcp.ToolAnnotation{
			ReadOnlyHint:    &hints.ReadOnly,
			DestructiveHint: &hints.Destructive,
			IdempotentHint:  &hints.Idempotent,
			OpenWorldHint:   &hints.OpenWorld,
		},
	}
}
