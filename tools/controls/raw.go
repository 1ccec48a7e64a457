package controls

import (
	"context"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
)

type rawAnswer struct {
	Endpoint string         `json:"endpoint"`
	Response redact.Foreign `json:"response"`
}

func apiRequest(ctx context.Context, env *tools.Env, args apiRequestArgs) (rawAnswer, error) {
	endpoint, err := readEndpoint(args.Path)
	if err != nil {
		return rawAnswer{}, err
	}
	reply, err := env.Tilopay.Read(ctx, endpoint, args.Body)
	if err == nil {
		err = reply.Refused()
	}
	if err == nil && endpoint == tilopay.IntegrationSetting {
		keepHarmless(reply.Body)
	}
	return rawAnswer{endpoint.Name(), redact.Foreign{Node: reply.Body}}, err
}

// readEndpoint classifies a path. What is sent is the known endpoint's own path, never the caller's text.
func readEndpoint(path string) (tilopay.Endpoint, error) {
	name := strings.TrimPrefix(strings.Trim(path, "/"), "api/v1/")
	var reads []string
	for _, endpoint := range tilopay.Endpoints() {
		switch matches := strings.EqualFold(name, endpoint.Name()); {
		case matches && endpoint.IsWrite():
			return endpoint, fault.New(fault.Forbidden, "%s changes the account, so nothing was sent. Use %s", endpoint.Name(), endpoint.Tool)
		case matches:
			return endpoint, nil
		case !endpoint.IsWrite():
			reads = append(reads, endpoint.Name())
		}
	}
	return tilopay.Endpoint{}, fault.New(fault.InvalidArguments, "%s is not a known read endpoint, so nothing was sent. Put any id or limit in body, and choose among: %s",
		lang.Quote(path), strings.Join(reads, ", "))
}

var harmless = []string{"type", "name", "country", "currency", "currencies", "status", "environment", "mode", "test"}

// keepHarmless drops every value whose name is not known to be safe. The integration's settings may hold secrets under any name.
func keepHarmless(node *jsontree.Node) {
	node.Children = slices.DeleteFunc(node.Children, func(child *jsontree.Node) bool {
		if child.Kind.IsContainer() {
			if child.Kind == jsontree.Array && slices.Contains(harmless, child.Key) && !slices.ContainsFunc(child.Children, func(child *jsontree.Node) bool { return child.Kind.IsContainer() }) {
				return false
			}
			keepHarmless(child)
			return len(child.Children) == 0
		}
		return !slices.Contains(harmless, child.Key)
	})
}
