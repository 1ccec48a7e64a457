// Package tools loads the catalog, checks arguments against it, and defines
// what a handler is.
//
// Permissions, approval, paging, redaction and the audit log are the gate's
// business, not a handler's. A read handler returns a typed result. A
// write handler returns a [Plan], and changes nothing itself.
package tools

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/state/operators"
)

// Catalog is the contents of catalog.yaml.
type Catalog struct {
	Toolsets []*Section
	// Hash identifies this version of the catalog.
	Hash string

	byName map[string]*Tool
}

// Section is one toolset's part of the catalog.
type Section struct {
	Name  string  `yaml:"name"`
	Doc   string  `yaml:"doc"`
	Tools []*Tool `yaml:"tools"`
}

// Access says what a tool can do to the world.
type Access string

// The access levels.
const (
	ReadOnly  Access = "read"
	Writing   Access = "write"
	Sensitive Access = "sensitive"
)

// Source says where a tool's results come from.
type Source string

// The sources.
const (
	FromREST   Source = "rest"
	FromLocal  Source = "local"
	FromHosted Source = "hosted"
)

// Tool is one entry of the catalog.
type Tool struct {
	Name   string          `yaml:"name"`
	Access Access          `yaml:"access"`
	Scope  operators.Scope `yaml:"scope"`
	// Approval is what every call needs, and Escalates what some calls need.
	Approval  confirm.Kind `yaml:"approval"`
	Escalates confirm.Kind `yaml:"escalates"`
	Source    Source       `yaml:"source"`
	// Description is for the model, which pays for each word in every conversation.
	Description string `yaml:"description"`
	// Doc adds to it in the manual.
	Doc string `yaml:"doc"`
	// Basis says what is documented, observed or assumed about Tilopay's side.
	Basis string `yaml:"basis"`
	// Assumed marks a hosted tool whose remote name is a guess.
	Assumed bool `yaml:"assumed"`
	// Period is the default period of a tool that takes one.
	Period string `yaml:"period"`
	// Paged tools take limit and cursor, and their result has one List.
	Paged bool `yaml:"paged"`
	// Repeatable tools take idempotency_key and allow_duplicate.
	Repeatable bool `yaml:"repeatable"`
	// RevealsAccount exempts the result from IBAN masking.
	RevealsAccount bool    `yaml:"reveals_account"`
	Params         []Param `yaml:"params"`

	Toolset string `yaml:"-"`
}

// Parse reads and checks a catalog.
func Parse(source []byte) (*Catalog, error) {
	sum := sha256.Sum256(source)
	sections, err := decodeSections(source)
	if err != nil {
		return nil, fmt.Errorf("catalog: %w", err)
	}
	catalog := &Catalog{Toolsets: sections, Hash: hex.EncodeToString(sum[:]), byName: map[string]*Tool{}}
	for _, section := range catalog.Toolsets {
		for _, tool := range section.Tools {
			tool.Toolset = section.Name
			if catalog.byName[tool.Name] != nil {
				return nil, fmt.Errorf("catalog: %s is listed twice", tool.Name)
			}
			if err := tool.check(); err != nil {
				return nil, fmt.Errorf("catalog: %s: %w", tool.Name, err)
			}
			catalog.byName[tool.Name] = tool
		}
	}
	return catalog, nil
}

// decodeSections reads one YAML document for each toolset.
func decodeSections(source []byte) ([]*Section, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(source))
	decoder.KnownFields(true)
	var sections []*Section
	for {
		section := new(Section)
		err := decoder.Decode(section)
		if errors.Is(err, io.EOF) {
			return sections, nil
		}
		if err != nil {
			return nil, err
		}
		sections = append(sections, section)
	}
}

// Tool returns the named tool, or nil.
func (c *Catalog) Tool(name string) *Tool { return c.byName[name] }

// Tools lists every tool in catalog order.
func (c *Catalog) Tools() []*Tool {
	all := make([]*Tool, 0, len(c.byName))
	for _, section := range c.Toolsets {
		all = append(all, section.Tools...)
	}
	return all
}

// ToolsetNames lists the toolsets in catalog order.
func (c *Catalog) ToolsetNames() (names []string) {
	for _, section := range c.Toolsets {
		names = append(names, section.Name)
	}
	return names
}

// CheckNames refuses a list that names a tool which does not exist.
func (c *Catalog) CheckNames(names []string) error {
	for _, name := range names {
		if c.Tool(name) == nil {
			return fault.New(fault.InvalidArguments, "there is no tool %s; `tilopay-mcp tools` lists them", lang.Quote(name))
		}
	}
	return nil
}

var toolName = regexp.MustCompile(`^[a-z0-9_]+$`)

func (t *Tool) check() error {
	switch {
	case !toolName.MatchString(t.Name) || t.Description == "":
		return errors.New("needs a name in snake case and a description")
	case !slices.Contains([]Access{ReadOnly, Writing, Sensitive}, t.Access):
		return errors.New("access must be read, write or sensitive")
	case !slices.Contains(append(operators.Grantable(), operators.AsAdmin, operators.AsOwner), t.Scope):
		return errors.New("scope must be read, write, operate, destructive, admin or owner")
	case !slices.Contains([]Source{FromREST, FromLocal, FromHosted}, t.Source):
		return errors.New("source must be rest, local or hosted")
	case !t.Approval.Valid() || !t.Escalates.Valid():
		return errors.New("approval must be flag, fingerprint, token, bank or code")
	case t.Access == Sensitive && t.Approval == confirm.None:
		return errors.New("a sensitive tool needs an approval")
	case t.Source != FromLocal && t.Basis == "":
		return errors.New("a tool that reaches Tilopay needs a basis")
	case t.Period != "" && !slices.Contains(periodNames, t.Period):
		return fmt.Errorf("period must be one of %v", periodNames)
	}
	return checkParams(t.AllParams())
}

// Accepts reports whether a call to the tool can carry an approval of this kind.
func (t *Tool) Accepts(kind confirm.Kind) bool {
	declared := func(kind confirm.Kind) bool { return t.Approval == kind || t.Escalates == kind }
	// The setting strict_approval turns any token into a code.
	return declared(kind) || kind == confirm.Code && declared(confirm.Token)
}

// ApprovalLabel describes the tool's approval for people, as in "token, or code".
func (t *Tool) ApprovalLabel() string {
	label := string(cmp.Or(t.Approval, "none"))
	if t.Escalates != confirm.None {
		label += ", or " + string(t.Escalates)
	}
	return label
}

// Hints are MCP's tool annotations.
type Hints struct {
	ReadOnly    bool `json:"readOnlyHint"`
	Destructive bool `json:"destructiveHint"`
	Idempotent  bool `json:"idempotentHint"`
	OpenWorld   bool `json:"openWorldHint"`
}

// Hints derives the annotations. A repeatable write is guarded against
// duplicates only for a time, so it does not claim to be idempotent.
func (t *Tool) Hints() Hints {
	return Hints{
		ReadOnly: t.Access == ReadOnly, Destructive: t.Access == Sensitive,
		Idempotent: !t.Repeatable, OpenWorld: t.Source != FromLocal || t.Scope == operators.Operate,
	}
}
