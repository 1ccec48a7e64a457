package tools

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/state/operators"
)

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
	Name string `yaml:"name"`
	// Title is for the person, in the lists and prompts of their client.
	Title lang.Text `yaml:"title"`
	// View marks a tool whose results the view in the chat can draw.
	View   bool            `yaml:"view"`
	Access Access          `yaml:"access"`
	Scope  operators.Scope `yaml:"scope"`
	// Approval is what every call needs, and Escalates what some calls need.
	Approval  confirm.Kind `yaml:"approval"`
	Escalates confirm.Kind `yaml:"escalates"`
	Source    Source       `yaml:"source"`
	// Administrative tools are the only ones that an admin may call.
	Administrative bool `yaml:"administrative"`
	// FollowsWrites marks the one tool that the gate names to an agent whose write has no outcome yet.
	FollowsWrites bool `yaml:"follows_writes"`
	// Reception tools are the only ones that an operator with that preset may call.
	Reception bool `yaml:"reception"`
	// Shows names the read endpoints whose data the tool presents. Hiding the tool hides their raw answers too.
	Shows []string `yaml:"shows"`
	// Includes names the tools whose data this one hands out too. Denying one of them denies it.
	Includes []string `yaml:"includes"`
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
	// Lacks says, by name, why the tool has no such argument and what to do instead. It is for errors, not the schema.
	Lacks map[string]string `yaml:"lacks"`

	Toolset string `yaml:"-"`

	effects []string
	// takesCommerce is set by WithCommerce.
	takesCommerce bool
}

// DeniedTo reports whether the owner has kept the tool from an operator, with a preset, by name,
// or by the name of one that it includes.
func (t *Tool) DeniedTo(operator operators.Operator) bool {
	if operator.Preset == operators.Reception && !t.Reception {
		return true
	}
	return operator.Denies(t.Name) || slices.ContainsFunc(t.Includes, operator.Denies)
}

var toolName = regexp.MustCompile(`^[a-z0-9_]+$`)

func (t *Tool) check() error {
	switch {
	case !toolName.MatchString(t.Name) || t.Description == "":
		return errors.New("needs a name in snake case and a description")
	case t.Title.EN == "" || t.Title.ES == "":
		return errors.New("needs a title in English and Spanish")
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

// Scopes lists what every call needs. A tool for a role also needs the scope that its access implies.
func (t *Tool) Scopes() []operators.Scope {
	if t.Scope != operators.AsAdmin && t.Scope != operators.AsOwner {
		return []operators.Scope{t.Scope}
	}
	switch t.Access {
	case ReadOnly:
		return []operators.Scope{t.Scope, operators.Read}
	case Writing:
		return []operators.Scope{t.Scope, operators.Write}
	}
	return []operators.Scope{t.Scope, operators.Destructive}
}

// Sends reports whether the catalog lets the tool cause an Outward effect of this kind.
func (t *Tool) Sends(kind string) bool { return slices.Contains(t.effects, kind) }

// Accepts reports whether a call to the tool can carry an approval of this kind.
func (t *Tool) Accepts(kind confirm.Kind) bool {
	for _, declared := range []confirm.Kind{t.Approval, t.Escalates} {
		// The setting strict_approval turns the agent's word into a code.
		if declared == kind || kind == confirm.Code && declared.IsAgentsWord() {
			return true
		}
	}
	return false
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
		ReadOnly:    t.Access == ReadOnly,
		Destructive: t.Access == Sensitive,
		Idempotent:  !t.Repeatable,
		OpenWorld:   t.Source != FromLocal || t.Scope == operators.Operate,
	}
}
