package sandbox

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"image/png"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/boombuler/barcode"
	"github.com/boombuler/barcode/qr"

	"tilopay-mcp/internal/base/jsontree"
)

// HostedToken is the one access token that the stand-in for the hosted server takes.
const HostedToken = "sandbox-hosted-token"

// HostedURL is the address of a commerce's hosted server.
func HostedURL(account string) string { return "https://" + Host + "/" + account + "/mcp" }

type hostedState struct {
	Transfers []bankTransfer
	// Coupons holds those made here, and Deleted the ids of those that are gone.
	Coupons []coupon
	Deleted []int
}

// hostedTool is one tool of the hosted server. Only the names of some, and the fields of a
// settlement, are known to be Tilopay's. The rest is what this stand-in makes of them.
type hostedTool struct {
	name string
	// arguments lists each as "name" or "name:type" or "name:choice|choice", with "!" before a required one.
	arguments string
	write     bool
	serve     func(*request) (object, error)
}

const (
	profileTool     = "tilopay_get_business_profile"
	pagingArguments = " limit:integer page:integer"
)

func hostedTools() []hostedTool {
	others := []hostedTool{
		{name: profileTool},
		{name: "tilopay_static_payment_qr", serve: (*request).staticQR},
		transactionsTool(),
	}
	return slices.Concat(settlementTools(), bankTools(), couponTools(), others)
}

func (t hostedTool) describe() object {
	properties := &jsontree.Node{Kind: jsontree.Object}
	required := []string{}
	for argument := range strings.FieldsSeq(t.arguments) {
		name, kind, _ := strings.Cut(strings.TrimPrefix(argument, "!"), ":")
		schema := object{"type": pick(kind == "", "string", kind)}
		switch {
		case strings.Contains(kind, "|"):
			schema = object{"type": "string", "enum": strings.Split(kind, "|")}
		case name == "limit":
			schema["maximum"] = 500
		case kind == "integer":
			schema["minimum"] = 1
		}
		node, _ := jsontree.From(schema) // Wire types always encode.
		properties.Set(name, node)
		if argument[0] == '!' {
			required = append(required, name)
		}
	}
	return object{
		"name":        t.name,
		"inputSchema": object{"type": "object", "properties": properties, "required": required},
	}
}

// serveHosted speaks MCP over HTTP, with no sessions and no streams.
func (s *Server) serveHosted(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)      // A short body fails to parse.
	message, _ := jsontree.Parse(body) // What does not parse has no id.
	switch {
	case r.Header.Get("Authorization") != "Bearer "+HostedToken:
		w.WriteHeader(http.StatusUnauthorized)
		return
	case message.Get("id") == nil:
		w.WriteHeader(http.StatusAccepted)
		return
	}
	if message.Get("method").Scalar() == "tools/call" {
		s.fromAfar(w, r, true, func(Far) { s.answerHosted(w, message) })
		return
	}
	s.answerHosted(w, message)
}

func (s *Server) answerHosted(w http.ResponseWriter, message *jsontree.Node) {
	response := object{"jsonrpc": "2.0", "id": message.Get("id")}
	tools := hostedTools()
	params := message.Get("params")
	called := slices.IndexFunc(tools, func(tool hostedTool) bool { return tool.name == params.Get("name").Scalar() })
	switch method := message.Get("method").Scalar(); {
	case method == "initialize":
		response["result"] = object{
			"protocolVersion": "2025-06-18",
			"capabilities":    object{"tools": object{}},
			"serverInfo":      object{"name": "sandbox", "version": "1"},
		}
	case method == "tools/list":
		var described []object
		for _, tool := range tools {
			described = append(described, tool.describe())
		}
		response["result"] = object{"tools": described}
	case method == "tools/call" && called >= 0:
		response["result"] = s.callHosted(tools[called], params.Get("arguments"))
	default:
		response["error"] = object{"code": -32601, "message": "Method not found"}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(response) // The client has gone.
}

func (s *Server) callHosted(tool hostedTool, arguments *jsontree.Node) object {
	result := object{
		"business_name": pick(s.Empty, "Comercio de prueba", BusinessName),
		"country":       "CR",
		"currency":      "CRC",
	}
	var err, refusal error
	if tool.name != profileTool { // Every session asks for the profile, which needs no state.
		err = s.with(tool.write, func(r *request) {
			r.fields = arguments
			result, refusal = tool.serve(r)
		})
	}
	if err = errors.Join(err, refusal); err != nil {
		return object{"isError": true, "content": []object{{"type": "text", "text": err.Error()}}}
	}
	var content []object
	if image, pictured := result["png"].([]byte); pictured {
		content = append(content,
			object{"type": "image", "mimeType": "image/png", "data": base64.StdEncoding.EncodeToString(image)})
		delete(result, "png")
	}
	text, _ := json.Marshal(result) // Wire types always encode.
	return object{"content": append(content, object{"type": "text", "text": string(text)})}
}

// hostedPage answers a list tool.
func hostedPage[T any](r *request, name string, rows []T) object {
	number := func(field string, fallback int) int {
		if n, ok := r.amount(field); ok && n >= 100 {
			return int(n / 100)
		}
		return fallback
	}
	size := number("limit", 20)
	start := min((number("page", 1)-1)*size, len(rows))
	end := min(start+size, len(rows))
	return object{name: append([]T{}, rows[start:end]...), "has_more": end < len(rows)}
}

func (r *request) staticQR() (object, error) {
	link := "https://tp.cr/s/SANDBOX-" + pick(r.server.Empty, "OTHER", "PURAVIDA")
	code, err := qr.Encode(link, qr.M, qr.Auto)
	if err == nil {
		code, err = barcode.Scale(code, 400, 400)
	}
	var image bytes.Buffer
	if err == nil {
		err = png.Encode(&image, code)
	}
	return object{"url": link, "png": image.Bytes()}, err
}
