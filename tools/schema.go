package tools

import (
	"tilopay-mcp/internal/base/jsontree"
)

// Schema returns the tool's input schema. It is flat and inline, since clients lose $ref and oneOf.
func (t *Tool) Schema() []byte {
	return Param{Type: Object, Fields: t.AllParams()}.schema().Bytes()
}

func (p Param) schema() *jsontree.Node {
	schema := &jsontree.Node{Kind: jsontree.Object}
	schema.Set("type", jsontree.NewString(jsonTypes[p.Kind()]))
	if description := p.described(); description != "" {
		schema.Set("description", jsontree.NewString(description))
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

// forms show how to write the types that a model would otherwise write as its user does.
var forms = map[Type]string{Money: "Like 1250.50", Date: "YYYY-MM-DD"}

func (p Param) described() string {
	form := forms[p.Type]
	if p.Description == "" || form == "" {
		return p.Description + form
	}
	return p.Description + ". " + form
}

func stringArray(texts []string) *jsontree.Node {
	array := &jsontree.Node{Kind: jsontree.Array}
	for _, text := range texts {
		array.Children = append(array.Children, jsontree.NewString(text))
	}
	return array
}
