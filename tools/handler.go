package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"tilopay-mcp/internal/state/database"
)

// Args is a tool's argument struct, which `go generate` derives from the catalog.
type Args interface{ Tool() string }

// Handler is the code behind one tool. Exactly one of Read and Plan is set.
type Handler struct {
	Tool string
	Read func(context.Context, *Env, json.RawMessage) (any, error)
	Plan func(context.Context, *Env, json.RawMessage) (*Plan, error)
	// Params, if set, may replace the catalog's parameters for one commerce. Nil keeps them.
	Params func(ctx context.Context, db database.Reader, commerce string) ([]Param, error)
}

// Read makes a handler of a function that only looks.
func Read[A Args, R any](read func(context.Context, *Env, A) (R, error)) Handler {
	var named A
	return Handler{Tool: named.Tool(), Read: typed(func(ctx context.Context, env *Env, args A) (any, error) {
		return read(ctx, env, args)
	})}
}

// Planned makes a handler of a function that plans a write. A read that can need
// approval uses it too, with a plan that has a Result and no steps.
func Planned[A Args](plan func(context.Context, *Env, A) (*Plan, error)) Handler {
	var named A
	return Handler{Tool: named.Tool(), Plan: typed(plan)}
}

func typed[A, R any](handle func(context.Context, *Env, A) (R, error)) func(context.Context, *Env, json.RawMessage) (R, error) {
	return func(ctx context.Context, env *Env, raw json.RawMessage) (none R, _ error) {
		var args A
		if err := json.Unmarshal(raw, &args); err != nil {
			return none, fmt.Errorf("the generated arguments do not fit the catalog: %w", err)
		}
		return handle(ctx, env, args)
	}
}

// Toolset is what one package of handlers contributes.
type Toolset struct {
	Handlers []Handler
	// Relay, if set, makes the handler of every tool whose source is hosted.
	Relay func(*Tool) Handler
	// Effects holds a zero value of each Outward effect, so that a stored step can be read back.
	Effects []Outward
	// Jobs list scheduled work that has fallen due.
	Jobs []func(context.Context, *Env) ([]Job, error)
}

// Job is scheduled work. It was approved when it was scheduled, and runs only while its creator may still call Tool.
type Job struct {
	// Key names this run. Work under one key is done once, however many processes find it due.
	Key            string
	Operator, Tool string
	Plan           func(context.Context, *Env) (*Plan, error)
	// Drop records that the creator is no longer allowed, so that the job stops falling due.
	Drop func(ctx context.Context, tx *Tx, reason string) error
}

// Registry is a catalog joined to its handlers.
type Registry struct {
	*Catalog
	Sets []Toolset

	handlers map[string]Handler
	effects  map[string]reflect.Type
}

// Load parses the catalog and pairs each entry with its handler.
func Load(source []byte, sets []Toolset) (*Registry, error) {
	catalog, err := Parse(source)
	if err != nil {
		return nil, err
	}
	r := &Registry{Catalog: catalog, Sets: sets, handlers: map[string]Handler{}, effects: map[string]reflect.Type{}}
	for _, set := range sets {
		if err := r.add(set); err != nil {
			return nil, fmt.Errorf("catalog: %w", err)
		}
	}
	for _, tool := range catalog.Tools() {
		switch handler, ok := r.handlers[tool.Name]; {
		case !ok:
			return nil, fmt.Errorf("catalog: %s has no handler", tool.Name)
		case handler.Plan == nil && (tool.Access != ReadOnly || tool.Approval != "" || tool.Escalates != ""):
			return nil, fmt.Errorf("catalog: %s writes or needs approval, so its handler must return a plan", tool.Name)
		}
	}
	return r, nil
}

func (r *Registry) add(set Toolset) error {
	handlers := set.Handlers
	if set.Relay != nil {
		for _, tool := range r.Tools() {
			if tool.Source == FromHosted {
				handlers = append(handlers, set.Relay(tool))
			}
		}
	}
	for _, handler := range handlers {
		if _, twice := r.handlers[handler.Tool]; twice || r.Tool(handler.Tool) == nil {
			return fmt.Errorf("the handler of %s is repeated or has no entry", handler.Tool)
		}
		r.handlers[handler.Tool] = handler
	}
	for _, effect := range set.Effects {
		if r.effects[effect.Kind()] != nil {
			return fmt.Errorf("two effects are called %s", effect.Kind())
		}
		r.effects[effect.Kind()] = reflect.TypeOf(effect)
	}
	return nil
}

// Handler returns the handler of a tool in the catalog.
func (r *Registry) Handler(tool *Tool) Handler { return r.handlers[tool.Name] }

// NewEffect returns a pointer to an empty effect of the given kind, to decode a stored step into.
func (r *Registry) NewEffect(kind string) (Outward, error) {
	if r.effects[kind] == nil {
		return nil, fmt.Errorf("no toolset lists the effect %s", kind)
	}
	return reflect.New(r.effects[kind]).Interface().(Outward), nil
}
