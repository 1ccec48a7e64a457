// Command bare is the benchmarks' baseline: an MCP server on the same library
// that makes one call to the loopback Tilopay, with no gate and no audit log.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"os"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func main() {
	api := os.Args[1]
	token := os.Args[2]
	key := os.Args[3]
	bare := server.NewMCPServer("bare", "1")
	bare.AddTool(mcp.NewTool("tilopay_get_transaction"),
		func(ctx context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			// Strings always encode.
			body, _ := json.Marshal(map[string]string{"key": key, "orderNumber": call.GetString("orderNumber", "")})
			request, err := http.NewRequestWithContext(ctx, http.MethodPost, api+"/consult", bytes.NewReader(body))
			if err != nil {
				return nil, err
			}
			request.Header.Set("Authorization", "bearer "+token)
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				return nil, err
			}
			defer response.Body.Close()
			answer, err := io.ReadAll(response.Body)
			return mcp.NewToolResultStructured(json.RawMessage(answer), string(answer)), err
		})
	if err := server.ServeStdio(bare); err != nil {
		log.Fatal(err)
	}
}
