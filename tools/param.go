package tools

import (
	"cmp"
	"fmt"
	"slices"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/jsontree"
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
	for i, param := range params {
		switch {
		case slices.ContainsFunc(params[:i], func(p Param) bool { return p.Name == param.Name }):
			return fmt.Errorf("the parameter %s is declared twice", param.Name)
		case jsonTypes[param.Kind()] == "":
			return fmt.Errorf("the parameter %s has the unknown type %s", param.Name, param.Type)
		case (param.Type == Array) != (param.Items != nil) || (param.Type == Object) != (param.Fields != nil):
			return fmt.Errorf("the parameter %s: an array needs items and an object needs fields", param.Name)
		}
		nested := param.Fields
		if param.Items != nil {
			nested = []Param{*param.Items}
		}
		if err := checkParams(nested); err != nil {
			return err
		}
	}
	return nil
}

// The limits of a page.
const (
	DefaultLimit = 50
	MaxLimit     = 500
)

// AllParams lists the tool's own parameters, then those that the gate reads.
// The server's instructions explain the latter once, so their schemas need not.
func (t *Tool) AllParams() []Param {
	params := slices.Clone(t.Params)
	add := func(wanted bool, more ...Param) {
		if wanted {
			params = append(params, more...)
		}
	}
	if names := t.clearable(); names != nil {
		params = append(params, Param{Name: clearParam, Type: Array, Items: &Param{Enum: names}, Description: "Fields to erase"})
	}
	add(t.Period != "", Param{Name: "period", Enum: periodNames}, Param{Name: "startDate"}, Param{Name: "endDate"}, Param{Name: "include_test", Type: Bool})
	add(t.Paged, Param{Name: "limit", Type: Int, Min: 1, Max: MaxLimit}, Param{Name: "cursor"})
	add(t.Repeatable, Param{Name: "idempotency_key"}, Param{Name: "allow_duplicate", Type: Bool})
	add(t.Accepts(confirm.Flag) || t.Accepts(confirm.Fingerprint), Param{Name: "confirm", Type: Bool})
	add(t.Accepts(confirm.Fingerprint), Param{Name: "fingerprint", Secret: true})
	add(t.Accepts(confirm.Token), Param{Name: "confirmation_token", Secret: true})
	add(t.Accepts(confirm.Code), Param{Name: "confirmation_code", Secret: true})
	return params
}

// Schema returns the tool's input schema. It is flat and inline, since clients lose $ref and oneOf.
func (t *Tool) Schema() []byte {
	return Param{Type: Object, Fields: t.AllParams()}.schema().Bytes()
}

func (p Param) schema() *jsontree.Node {
	schema := &jsontree.Node{Kind: jsontree.Object}
	schema.Set("type", jsontree.NewString(jsonTypes[p.Kind()]))
	if p.Description != "" {
		schema.Set("description", jsontree.NewString(p.Description))
	}
	if p.Enum != nil {
		schema.Set("enum", stringArray(p.Enum))
	}
	if p.Items != nil {
		schema.Set("items", p.Items.schema())
	}
	if p.Type != Object {
		return schema
	}
	properties := &jsontree.Node{Kind: jsontree.Object}
	var required []string
	for _, field := range p.Fields {
		properties.Set(field.Name, field.schema())
		if field.Required {
			required = append(required, field.Name)
		}
	}
	schema.Set("properties", properties)
	if required != nil {
		schema.Set("required", stringArray(required))
	}
	schema.Set("additionalProperties", jsontree.NewBool(false))
	return schema
}

func stringArray(texts []string) *jsontree.Node {
	array := &jsontree.Node{Kind: jsontree.Array}
	for _, text := range texts {
		array.Children = append(array.Children, jsontree.NewString(text))
	}
	return array
}
