package tools

import (
	"cmp"
	"fmt"
	"slices"

	"tilopay-mcp/confirm"
)

// Type is the kind of value that a parameter takes.
type Type string

// The parameter types. All but Int, Number, Bool, Array, Object and JSON are strings on the wire.
const (
	// String is one line, of 200 characters unless Max says otherwise.
	String Type = "string"
	// Text may span lines, and has 2,000 characters unless Max says otherwise.
	Text Type = "text"
	// ID is an identifier, which may arrive as a number.
	ID       Type = "id"
	Int      Type = "int"
	Number   Type = "number"
	Bool     Type = "bool"
	Money    Type = "money"
	Currency Type = "currency"
	Email    Type = "email"
	// Phone reaches the handler in E.164. One without a country code is read as the setting country's.
	Phone Type = "phone"
	// Date is YYYY-MM-DD.
	Date Type = "date"
	// URL is limited to the hosts that allowed_hosts lists.
	URL Type = "url"
	// LinkURL must be on one of Tilopay's hosts.
	LinkURL Type = "link_url"
	Array   Type = "array"
	Object  Type = "object"
	// JSON is an object whose members are not checked.
	JSON Type = "json"
)

// jsonTypes gives each Type's name in JSON Schema.
var jsonTypes = map[Type]string{
	String: "string", Text: "string", ID: "string", Money: "string", Currency: "string",
	Email: "string", Phone: "string", Date: "string", URL: "string", LinkURL: "string",
	Int: "integer", Number: "number", Bool: "boolean", Array: "array", Object: "object", JSON: "object",
}

// Param declares one argument.
type Param struct {
	Name string `yaml:"name"`
	// Type is String if left out.
	Type     Type     `yaml:"type"`
	Required bool     `yaml:"required"`
	Enum     []string `yaml:"enum"`
	// Default is used when the argument is left out. For a Currency, "setting" is the commerce's own.
	Default string `yaml:"default"`
	// Min and Max bound an Int. Max also bounds the length of a string or an Array.
	Min int `yaml:"min"`
	Max int `yaml:"max"`
	// Pointer makes the Go field nil when the argument is left out, so that an edit keeps the old value.
	// If the parameter is text, the tool gains the argument clear, which sets the field to "".
	Pointer bool `yaml:"pointer"`
	// Secret keeps the value out of digests and records.
	Secret bool `yaml:"secret"`
	// Outgoing marks text that customers will read, at once or later. The gate refuses others' addresses in it.
	Outgoing bool `yaml:"outgoing"`
	// Addressee marks the name of the customer whom the outgoing text beside it is for. It is outgoing too.
	Addressee bool `yaml:"addressee"`
	// Description goes into the schema. Doc adds to it in the manual.
	Description string `yaml:"description"`
	Doc         string `yaml:"doc"`
	// Items describes an Array's elements, and Fields an Object's members.
	Items  *Param  `yaml:"items"`
	Fields []Param `yaml:"fields"`
}

// Kind is the parameter's Type, with the default applied.
func (p Param) Kind() Type { return cmp.Or(p.Type, String) }

// clearParam lists the arguments whose stored value an edit erases.
const clearParam = "clear"

func (p Param) clearable() bool {
	return p.Pointer && jsonTypes[p.Kind()] == "string" && p.Type != Money && p.Enum == nil
}

func (t *Tool) clearable() (names []string) {
	for _, param := range t.Params {
		if param.clearable() {
			names = append(names, param.Name)
		}
	}
	return names
}

func checkParams(params []Param) error {
	seen := map[string]bool{}
	for _, param := range params {
		if seen[param.Name] {
			return fmt.Errorf("the parameter %s is declared twice", param.Name)
		}
		seen[param.Name] = true
		if err := param.check(); err != nil {
			return err
		}
	}
	return nil
}

func (p Param) check() error {
	switch {
	case jsonTypes[p.Kind()] == "":
		return fmt.Errorf("the parameter %s has the unknown type %s", p.Name, p.Type)
	case (p.Type == Array) != (p.Items != nil):
		return fmt.Errorf("the parameter %s: an array needs items, and nothing else has them", p.Name)
	case (p.Type == Object) != (p.Fields != nil):
		return fmt.Errorf("the parameter %s: an object needs fields, and nothing else has them", p.Name)
	case p.Items != nil:
		return p.Items.check()
	}
	return checkParams(p.Fields)
}

// The limits of a page.
const (
	DefaultLimit = 50
	MaxLimit     = 500
)

const startDateForms = "YYYY-MM-DD, local. A time is UTC unless like 2026-12-31T05:00:00-06:00"

// AllParams lists the tool's own parameters, then those that the gate reads.
// Each word about the latter is paid for in dozens of schemas, so results say what a name does not.
func (t *Tool) AllParams() []Param {
	params := slices.Clone(t.Params)
	add := func(param Param) { params = append(params, param) }
	if names := t.clearable(); names != nil {
		add(Param{Name: clearParam, Type: Array, Items: &Param{Enum: names}, Description: "Fields to erase"})
	}
	if t.Period != "" {
		add(Param{Name: "period", Enum: periodNames})
		add(Param{Name: "startDate", Description: startDateForms})
		add(Param{Name: "endDate", Description: "Inclusive"})
		add(Param{Name: "include_test", Type: Bool})
	}
	if t.Period != "" && t.Source != FromLocal {
		add(Param{Name: "refresh", Type: Bool})
	}
	if t.takesCommerce {
		add(Param{Name: commerceParam})
	}
	if t.Paged {
		add(Param{Name: "limit", Type: Int, Min: 1, Max: MaxLimit})
		add(Param{Name: "cursor"})
	}
	if t.Repeatable {
		add(Param{Name: "idempotency_key"})
		add(Param{Name: "allow_duplicate", Type: Bool, Description: "Only if the person wants it twice"})
	}
	if t.Accepts(confirm.Flag) || t.Accepts(confirm.Fingerprint) {
		add(Param{Name: "confirm", Type: Bool})
	}
	if t.Accepts(confirm.Fingerprint) {
		add(Param{Name: "fingerprint", Secret: true})
	}
	if t.Accepts(confirm.Token) {
		add(Param{Name: "confirmation_token", Secret: true})
	}
	if t.Accepts(confirm.Code) {
		add(Param{Name: "confirmation_code", Secret: true})
	}
	return params
}

// PeriodNames lists the periods that can be asked for by name.
func PeriodNames() []string { return slices.Clone(periodNames) }
