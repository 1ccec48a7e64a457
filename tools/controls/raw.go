package controls

import (
	"context"
	"strings"

	"tilopay-mcp/internal/base/fault"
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
	if err := env.Gate.CheckEndpoint(endpoint.Name()); err != nil {
		return rawAnswer{}, err
	}
	response, err := env.Tilopay.Raw(ctx, endpoint, args.Body)
	return rawAnswer{endpoint.Name(), response}, err
}

// readEndpoint classifies a path. What is sent is the known endpoint's own path, never the caller's text.
func readEndpoint(path string) (tilopay.Endpoint, error) {
	name := strings.TrimPrefix(strings.Trim(path, "/"), "api/v1/")
	var reads []string
	for _, endpoint := range tilopay.Endpoints() {
		switch matches := strings.EqualFold(name, endpoint.Name()); {
		case matches && endpoint.IsWrite():
			return endpoint, fault.New(fault.Forbidden, "%s changes the account, so nothing was sent. Use %s",
				endpoint.Name(), endpoint.Tool)
		case matches:
			return endpoint, nil
		case !endpoint.IsWrite():
			reads = append(reads, endpoint.Name())
		}
	}
	return tilopay.Endpoint{}, fault.New(fault.InvalidArguments,
		"%s is not a known read endpoint, so nothing was sent. "+
			"Put any id or limit in body, and choose among: %s",
		lang.Quote(path), strings.Join(reads, ", "))
}
