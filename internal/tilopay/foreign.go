package tilopay

import (
	"context"

	"tilopay-mcp/internal/base/redact"
)

// harmlessSettings are the only values passed on of the integration's settings, which may hold secrets under any name.
var harmlessSettings = []string{
	"type", "name", "country", "currency", "currencies", "status", "environment", "mode", "test",
}

// Raw reads any endpoint, and returns its whole answer for a result.
func (r *Reader) Raw(ctx context.Context, endpoint Endpoint, body any) (redact.Foreign, error) {
	reply, err := r.Read(ctx, endpoint, body)
	if err != nil {
		return redact.Foreign{}, err
	}
	if err := reply.Refused(); err != nil {
		return redact.Foreign{}, err
	}
	if endpoint == IntegrationSetting {
		redact.KeepOnly(reply.Body, harmlessSettings...)
	}
	return redact.Foreign{Node: reply.Body}, nil
}
