package hosted

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/mark3labs/mcp-go/mcp"

	"tilopay-mcp/internal/base/jsontree"
)

// A model reads pinned names and choices as our own words, so they must be single short words, and few.
var plainWord = pattern(`^[\pL0-9_][\pL0-9_.-]{0,63}$`)

const maxArgs = 40

// schemaHash covers descriptions too: one of them may be all that says "in cents".
func schemaHash(tool mcp.Tool) string {
	tool.InputSchema.PropertyOrder = nil
	tool.InputSchema.Required = slices.Sorted(slices.Values(tool.InputSchema.Required))
	text, _ := json.Marshal(tool.InputSchema) // It was decoded from JSON.
	return hash(text)
}

// readArgs reduces a schema to flat arguments. An optional one that cannot be expressed is left out.
func readArgs(tool mcp.Tool) (args []Arg, err error) {
	schema, err := jsontree.From(tool.InputSchema)
	if err != nil {
		return nil, fmt.Errorf("its schema cannot be read: %w", err)
	}
	for _, property := range children(schema.Get("properties")) {
		shape := resolve(schema, property)
		arg := Arg{
			Name:     property.Key,
			Remote:   property.Key,
			Type:     typeOf(shape),
			Required: slices.Contains(tool.InputSchema.Required, property.Key),
		}
		if !plainWord().MatchString(arg.Name) || len(args) == maxArgs {
			if arg.Required {
				return nil, fmt.Errorf("it has over %d arguments, or one whose name is not a plain word", maxArgs)
			}
			continue
		}
		if arg.Type == "array" {
			arg.Items = typeOf(resolve(schema, shape.Get("items")))
		}
		arg.Min, _ = strconv.Atoi(shape.Get("minimum").Scalar()) // Both bounds are optional.
		arg.Max, _ = strconv.Atoi(shape.Get("maximum").Scalar())
		if arg.Type == "string" {
			arg.Enum = choices(shape)
		}
		args = append(args, arg)
	}
	return args, nil
}

func children(node *jsontree.Node) []*jsontree.Node {
	if node == nil {
		return nil
	}
	return node.Children
}

// resolve follows local references, and takes the first alternative that is not null.
func resolve(root, shape *jsontree.Node) *jsontree.Node {
	const deepest = 8
	for range deepest {
		next := shape
		for _, group := range []string{"$defs", "definitions"} {
			for _, definition := range children(root.Get(group)) {
				if shape.Get("$ref").Scalar() == "#/"+group+"/"+definition.Key {
					next = definition
				}
			}
		}
		for _, alternative := range slices.Backward(slices.Concat(children(shape.Get("anyOf")),
			children(shape.Get("oneOf")), children(shape.Get("allOf")))) {
			if alternative.Get("type").Scalar() != "null" {
				next = alternative
			}
		}
		shape = next
	}
	return shape
}

func typeOf(shape *jsontree.Node) string {
	declared := shape.Get("type")
	for _, name := range append([]*jsontree.Node{declared}, children(declared)...) {
		if slices.Contains([]string{"string", "integer", "number", "boolean", "array", "object"}, name.Scalar()) {
			return name.Text
		}
	}
	return "string"
}

// choices returns nil for an enum that is not all plain words, and so leaves checking it to the server.
func choices(shape *jsontree.Node) (words []string) {
	for _, choice := range children(shape.Get("enum")) {
		if choice.Kind == jsontree.Null {
			continue
		}
		if !plainWord().MatchString(choice.Text) {
			return nil
		}
		words = append(words, choice.Text)
	}
	return words
}
