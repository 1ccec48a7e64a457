package tilopay

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// acknowledge sends a write whose answer has no documented shape.
func (w *Writer) acknowledge(ctx context.Context, endpoint Endpoint, request any) (Reply, error) {
	reply, err := w.Write(ctx, endpoint, request)
	if err == nil {
		err = reply.acknowledged()
	}
	return reply, err
}

// acknowledged passes a reply that has a usual sign of success and none of failure. Only a known error is a refusal.
func (r Reply) acknowledged() error {
	if err := r.Refused(); err != nil {
		return err
	}
	if r.hintsAtFailure() ||
		!r.says([]string{"type", "status", "success", "code"}, "200", "201", "1", "true", "success", "ok") {
		return r.Unexpected("clear sign of success")
	}
	return nil
}

func (r Reply) hintsAtFailure() bool {
	for _, name := range []string{"error", "errors"} {
		field := r.Body.Get(name)
		if field != nil && (len(field.Children) > 0 || field.Text != "" && field.Text != "false" && field.Text != "0") {
			return true
		}
	}
	for _, name := range []string{"type", "status"} {
		if status, _ := strconv.Atoi(r.Field(name)); status >= http.StatusMultipleChoices {
			return true
		}
	}
	return r.says([]string{"type", "status", "success", "response"}, "0", "false", "error", "fail", "failed",
		"failure", "500")
}

// says reports whether any of the fields has any of the values.
func (r Reply) says(fields []string, values ...string) bool {
	return slices.ContainsFunc(fields, func(name string) bool {
		return slices.Contains(values, strings.ToLower(r.Field(name)))
	})
}
