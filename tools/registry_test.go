package tools

import (
	"context"
	"strings"
	"testing"
)

// ping is an Outward effect that is never sent.
type ping struct{ Outward }

func (ping) Kind() string { return "test.ping" }

func TestLoadRefusesAnEffectThatCouldNotBeSettled(t *testing.T) {
	handlers := []Handler{Read(func(context.Context, *Env, tryArgs) (struct{}, error) { return struct{}{}, nil })}
	sending := strings.Replace(oneTool, "tools:", "effects: [test.ping]\ntools:", 1)
	showing := strings.Replace(oneTool, "source: local", "source: local\n    shows: [processPayment]", 1)
	for want, c := range map[string]struct {
		catalog string
		effects []Outward
	}{
		"test.ping, which is in no Toolset's Effects": {sending, nil},
		"no toolset has test.ping under effects":      {oneTool, []Outward{ping{}}},
		"two effects are called test.ping":            {sending, []Outward{ping{}, ping{}}},
		"processPayment, which is no read endpoint":   {showing, nil},
	} {
		_, err := Load([]byte(c.catalog), []Toolset{{Handlers: handlers, Effects: c.effects}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := Load([]byte(sending), []Toolset{{Handlers: handlers, Effects: []Outward{ping{}}}}); err != nil {
		t.Error(err)
	}
}
