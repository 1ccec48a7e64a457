package mcpserver

import (
	"context"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/gate"
)

const (
	approvalInput = "approval"
	approveField  = "approve"
	// formTime is how long, from the start of its call, a form waits for a person before the call is answered.
	formTime = 42 * time.Second
)

// showsForms reads the elicitation capability. One that names no mode means forms.
func showsForms(capabilities mcp.ClientCapabilities) bool {
	elicitation := capabilities.Elicitation
	return elicitation != nil && (elicitation.Form != nil || elicitation.URL == nil)
}

// callAndAsk runs a call, and puts its question to a client of the handshake era.
// A stateless client gets the question in its result, and calls again with the answer.
func (s Server) callAndAsk(ctx context.Context, request gate.Request) gate.Response {
	if !request.CanElicit || mcp.IsModernProtocol(server.RequestProtocolVersion(ctx)) {
		return s.Gate.Call(ctx, request)
	}
	waiting, giveUp := clock.WithTimeout(ctx, formTime-request.Waited)
	defer giveUp()
	defer context.AfterFunc(s.listening, giveUp)()

	response := s.Gate.Call(ctx, request)
	question := response.Question
	if question == nil {
		return response
	}
	reply, err := s.forms.ask(waiting, form(question))
	if err != nil {
		s.Gate.Logger.Warn("the client did not answer a form", "error", err)
	}
	request.Answer = &gate.Answer{State: question.State, Accepted: err == nil && approves(reply)}
	return s.Gate.Call(ctx, request)
}

func inputRequired(question *gate.Question) *mcp.CallToolResult {
	return server.NewInputRequestBuilder(question.State).Elicit(approvalInput, form(question)).ToolResult()
}

func form(question *gate.Question) mcp.ElicitationParams {
	checkbox := map[string]any{"type": "boolean", "title": question.Label, "default": false}
	return mcp.ElicitationParams{
		Message: question.Message,
		RequestedSchema: map[string]any{
			"type":       "object",
			"required":   []string{approveField},
			"properties": map[string]any{approveField: checkbox},
		},
	}
}

func approves(reply *mcp.ElicitationResult) bool {
	filled, _ := reply.Content.(map[string]any)
	return reply.Action == mcp.ElicitationResponseActionAccept && filled[approveField] == true
}
