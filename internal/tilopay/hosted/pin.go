package hosted

import (
	"slices"
	"strconv"
	"strings"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/money"
)

// Pinned is what the owner approved when connecting. It holds none of the server's prose.
type Pinned struct {
	Business Business `json:"business"`
	Choices  Choices  `json:"choices"`
	// Tools is by our names, and lacks those that the server does not have.
	Tools map[string]Pin `json:"tools"`

	hash string
}

// Choices are the owner's answers where a name could not be found.
type Choices struct {
	// Names gives the server's name for one of our tools.
	Names map[string]string `json:"names,omitempty"`
	// Arguments gives the server's argument for "tool.role".
	Arguments map[string]string `json:"arguments,omitempty"`
}

// Pin is one tool as it was when the owner connected.
type Pin struct {
	Remote string `json:"remote"`
	// Schema is the hash of its input schema.
	Schema string `json:"schema"`
	// Version changes with anything that gives its arguments another meaning, the business included.
	Version string `json:"version"`
	Write   bool   `json:"write,omitempty"`
	Args    []Arg  `json:"args,omitempty"`
	// LeftOut names the server's optional arguments that callers cannot give.
	LeftOut []string `json:"left_out,omitempty"`
	// Problem says why it cannot be relayed. Lacks is the role that the owner could name to cure that.
	Problem string `json:"problem,omitempty"`
	Lacks   Role   `json:"lacks,omitempty"`
}

// Arg is one argument of a pinned tool.
type Arg struct {
	// Name is the one that our callers use. It is Remote unless the gate has a use for that.
	Name   string `json:"name"`
	Remote string `json:"remote"`
	// Type and, for an array, Items are JSON Schema types.
	Type     string   `json:"type"`
	Items    string   `json:"items,omitempty"`
	Enum     []string `json:"enum,omitempty"`
	Required bool     `json:"required,omitempty"`
	Min      int      `json:"min,omitempty"`
	Max      int      `json:"max,omitempty"`
	Role     Role     `json:"role,omitempty"`
}

// Arg returns the argument that plays a role, or nil.
func (p Pin) Arg(role Role) *Arg {
	if at := slices.IndexFunc(p.Args, func(arg Arg) bool { return arg.Role == role }); at >= 0 {
		return &p.Args[at]
	}
	return nil
}

// Name returns our name for the argument that plays a role, or "".
func (p Pin) Name(role Role) string {
	if arg := p.Arg(role); arg != nil {
		return arg.Name
	}
	return ""
}

// translate gives arguments the server's names and types.
func (p Pin) translate(args *jsontree.Node) (*jsontree.Node, error) {
	remote := Object()
	for _, arg := range p.Args {
		given := args.Get(arg.Name)
		if arg.Role == confirmRole {
			given = jsontree.NewBool(true) // Nothing gets here without the gate's own approval.
		}
		if given == nil {
			continue
		}
		value, err := arg.convert(*given)
		if err != nil {
			return nil, err
		}
		remote.Set(arg.Remote, value)
	}
	return remote, nil
}

// Check reports whether arguments can be given the server's types.
func (p Pin) Check(args *jsontree.Node) error {
	_, err := p.translate(args)
	return err
}

func (a Arg) convert(value jsontree.Node) (*jsontree.Node, error) {
	if a.Role == Cents {
		amount, _ := money.Read(value.Text) // The gate has checked it.
		value.Text = strconv.FormatInt(int64(amount), 10)
	}
	switch {
	case value.Kind.IsContainer():
	case a.Type == "string":
		value.Kind = jsontree.String
	case a.Type == "integer", a.Type == "number":
		if a.Type == "integer" {
			value.Text = strings.TrimSuffix(value.Text, ".00")
		}
		number, err := jsontree.Parse([]byte(value.Text))
		if err != nil || number.Kind != jsontree.Number ||
			a.Type == "integer" && strings.ContainsAny(number.Text, ".eE") {
			return nil, fault.New(fault.InvalidArguments, "the hosted server takes %s only as a JSON %s",
				a.Name, a.Type)
		}
		return number, nil
	}
	return &value, nil
}

// secrets lists the proofs among arguments.
func (p Pin) secrets(args *jsontree.Node) (values []string) {
	for _, arg := range p.Args {
		const shortestCode = 4
		if text := args.Get(arg.Name).Scalar(); arg.Role.Secret() && len(text) >= shortestCode {
			values = append(values, text)
		}
	}
	return values
}
