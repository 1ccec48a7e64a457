package tools

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/tilopay"
)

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
		handler, ok := r.handlers[tool.Name]
		if !ok {
			return nil, fmt.Errorf("catalog: %s has no handler", tool.Name)
		}
		needsPlan := tool.Access != ReadOnly || tool.Approval != "" || tool.Escalates != ""
		if needsPlan && handler.Plan == nil {
			return nil, fmt.Errorf("catalog: %s writes or needs approval, so its handler must return a plan", tool.Name)
		}
	}
	if err := errors.Join(r.checkEffects(), r.checkEndpoints()); err != nil {
		return nil, fmt.Errorf("catalog: %w", err)
	}
	return r, nil
}

// checkEffects makes sure that whatever can be sent can also be read back, to be settled after a crash.
func (r *Registry) checkEffects() error {
	listed := map[string]bool{}
	for _, section := range r.Toolsets {
		for _, kind := range section.Effects {
			if r.effects[kind] == nil {
				return fmt.Errorf("the toolset %s sends %s, which is in no Toolset's Effects", section.Name, kind)
			}
			listed[kind] = true
		}
	}
	for kind := range r.effects {
		if !listed[kind] {
			return fmt.Errorf("no toolset has %s under effects", kind)
		}
	}
	return nil
}

func (r *Registry) checkEndpoints() error {
	for _, tool := range r.Tools() {
		for _, name := range tool.Shows {
			isIt := func(endpoint tilopay.Endpoint) bool { return endpoint.Name() == name && !endpoint.IsWrite() }
			if !slices.ContainsFunc(tilopay.Endpoints(), isIt) {
				return fmt.Errorf("%s shows %s, which is no read endpoint", tool.Name, name)
			}
		}
	}
	return nil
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
		_, twice := r.handlers[handler.Tool]
		if twice || r.Tool(handler.Tool) == nil {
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

// InForce returns the tools, each with the parameters that are in force for a commerce.
func (r *Registry) InForce(ctx context.Context, db *database.DB, commerce string, tools ...*Tool) ([]*Tool, error) {
	hosted := slices.DeleteFunc(slices.Clone(tools), func(tool *Tool) bool { return tool.Source != FromHosted })
	inForce := slices.Clone(tools)
	for _, set := range r.Sets {
		if set.Pinned == nil || len(hosted) == 0 {
			continue
		}
		pinned, err := set.Pinned(ctx, db.Of(commerce), commerce, hosted)
		if err != nil {
			return nil, err
		}
		for tool, params := range pinned {
			copied := *tool
			copied.Params = params
			inForce[slices.Index(tools, tool)] = &copied
		}
	}
	return inForce, nil
}

// NewEffect returns a pointer to an empty effect of the given kind, to decode a stored step into.
func (r *Registry) NewEffect(kind string) (Outward, error) {
	if r.effects[kind] == nil {
		return nil, fmt.Errorf("no toolset lists the effect %s", kind)
	}
	return reflect.New(r.effects[kind]).Interface().(Outward), nil
}
