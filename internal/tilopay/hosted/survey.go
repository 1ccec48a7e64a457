package hosted

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/lang"
)

const profileTool = "tilopay_get_business_profile"

// Business is the merchant that the server acts for. It is zero if the server does not say.
type Business struct {
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
}

// same goes by the id where there is one, since a business can be renamed.
func (b Business) same(other Business) bool {
	return b.key() == other.key()
}

func (b Business) key() string { return cmp.Or(b.ID, b.Name) }

func (s *Session) profile(ctx context.Context) (Business, *jsontree.Node, error) {
	if _, offered := s.offered[profileTool]; !offered {
		return Business{}, nil, nil
	}
	reply, err := s.read(ctx, profileTool, Object())
	if err != nil {
		return Business{}, nil, err
	}
	profile := reply.Foreign().Masked().Record("profile", "business", "commerce")
	return Business{
		ID:   lang.Clip(profile.Field("commerce_id", "merchant_id", "id"), 100),
		Name: lang.Clip(lang.OneLine(profile.Field("business_name", "commerce_name", "name", "nombre")), 100),
	}, profile, nil
}

// Want is one of our tools that the server may have.
type Want struct {
	Name string
	// Approved tools need an approval on every call, and Assumed ones may go by another name.
	Write, Paged, Approved, Assumed bool
	// Reserved are the argument names that the gate reads.
	Reserved []string
}

// Survey is what a server offers to a new sign-in.
type Survey struct {
	Business Business
	// Profile is the server's description of the business, redacted, or nil.
	Profile *jsontree.Node

	offered map[string]mcp.Tool
}

// Survey looks at the server with a grant that need not be stored.
func (l *Link) Survey(ctx context.Context, grant Grant) (*Survey, error) {
	s, err := l.dial(ctx, grant)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	survey := &Survey{offered: s.offered}
	survey.Business, survey.Profile, err = s.profile(ctx)
	return survey, err
}

// Names lists the server's tools.
func (s *Survey) Names() []string { return slices.Sorted(maps.Keys(s.offered)) }

// Pin matches our tools to the server's. It fails only for a choice that cannot be honoured.
func (s *Survey) Pin(wants []Want, choices Choices) (*Pinned, error) {
	if err := choices.Check(wants); err != nil {
		return nil, err
	}
	pinned := &Pinned{Business: s.Business, Choices: choices, Tools: map[string]Pin{}}
	for _, want := range wants {
		remote, mapped := choices.Names[want.Name]
		tool, offered := s.offered[cmp.Or(remote, want.Name)]
		hints := tool.Annotations
		changes := hints.DestructiveHint != nil && *hints.DestructiveHint &&
			(hints.ReadOnlyHint == nil || !*hints.ReadOnlyHint)
		switch {
		case mapped && !offered:
			return nil, fmt.Errorf("the server has no tool %s to stand for %s", lang.Quote(remote), want.Name)
		case mapped && changes && !want.Write:
			return nil, fmt.Errorf("%s only reads, and the server says that %s changes things",
				want.Name, lang.Quote(remote))
		case !offered:
			continue
		}
		pin, err := pinTool(want, tool, choices)
		if err != nil {
			return nil, err
		}
		meaning, _ := json.Marshal([]any{pin, s.Business}) // Both are plain data.
		pin.Version = hash(meaning)
		pinned.Tools[want.Name] = pin
	}
	return pinned, nil
}

// Check refuses choices that name no tool or role of ours, or that would let one tool reach another's.
func (c Choices) Check(wants []Want) error {
	find := func(name string) int {
		return slices.IndexFunc(wants, func(want Want) bool { return want.Name == name })
	}
	taken := map[string]bool{}
	for ours, theirs := range c.Names {
		switch at := find(ours); {
		case at < 0 || !wants[at].Assumed:
			return fmt.Errorf("%s is not one of the tools whose name is assumed", lang.Quote(ours))
		case !plainWord().MatchString(theirs):
			return fmt.Errorf("%s is not a tool's name", lang.Quote(theirs))
		case theirs != ours && find(theirs) >= 0, taken[theirs]:
			return fmt.Errorf("%s is already relayed under another name, with that tool's own guards", theirs)
		}
		taken[theirs] = true
	}
	for key := range c.Arguments {
		tool, role, _ := strings.Cut(key, ".")
		at := find(tool)
		if at < 0 || !slices.ContainsFunc(roleSpecs(wants[at]), func(c roleSpec) bool { return c.role == Role(role) }) {
			return fmt.Errorf("%s is not a tool and one of its roles, such as %s.%s",
				lang.Quote(key), SendTransfer, Amount)
		}
	}
	return nil
}
