package relay

import (
	"context"
	"slices"

	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/tilopay/hosted"
	"tilopay-mcp/tools"
)

// pinnedParams gives the arguments that `connect` pinned for a commerce, for each of the tools that it matched.
func pinnedParams(
	ctx context.Context, db database.Reader, commerce string, wanted []*tools.Tool,
) (map[*tools.Tool][]tools.Param, error) {
	pinned, err := hosted.Load(ctx, db, commerce)
	if pinned == nil {
		return nil, err
	}
	byTool := map[*tools.Tool][]tools.Param{}
	for _, tool := range wanted {
		pin, matched := pinned.Tools[tool.Name]
		if !matched {
			continue
		}
		var params []tools.Param
		for _, arg := range pin.Args {
			if !arg.Role.Hidden() {
				params = append(params, param(tool, arg))
			}
		}
		byTool[tool] = params
	}
	return byTool, nil
}

// param takes an argument's name and type from the server. Any description is ours.
func param(tool *tools.Tool, arg hosted.Arg) tools.Param {
	p := tools.Param{Name: arg.Name, Type: paramType(arg.Type), Required: arg.Required, Enum: arg.Enum}
	switch p.Type {
	case tools.Int:
		p.Min = max(0, arg.Min)
		p.Max = arg.Max
	case tools.Array:
		p.Items = &tools.Param{Type: paramType(arg.Items)}
		if p.Items.Type == tools.Array {
			p.Items.Type = tools.JSON
		}
	}
	at := slices.IndexFunc(tool.Params, func(ours tools.Param) bool { return ours.Name == arg.Name })
	if at >= 0 {
		ours := tool.Params[at]
		p.Description = ours.Description
		p.Doc = ours.Doc
		// The server's dates could be in any form, so ours do not carry over.
		isScalar := p.Type == tools.String || p.Type == tools.Int || p.Type == tools.Number
		if isScalar && (ours.Type == tools.ID || ours.Type == tools.Money) {
			p.Type = ours.Type
			p.Min = 0
			p.Max = 0
		}
	}
	switch arg.Role {
	case hosted.Amount:
		return tools.Param{Name: p.Name, Type: tools.Money, Required: true}
	case hosted.Cents:
		return tools.Param{
			Name:        p.Name,
			Type:        tools.Money,
			Required:    true,
			Description: `Not in cents, whatever its name: a decimal such as "19.99"`,
		}
	case hosted.CurrencyArg:
		return tools.Param{Name: p.Name, Type: tools.Currency, Required: true, Enum: p.Enum}
	case hosted.ID:
		return tools.Param{Name: p.Name, Type: tools.ID, Required: true}
	case hosted.IBAN, hosted.Decision:
		p.Required = true
	case hosted.BankCode, hosted.RemoteToken, hosted.RemoteCode:
		return tools.Param{Name: p.Name, Secret: true, Max: hosted.MaxProof}
	}
	return p
}

func paramType(schemaType string) tools.Type {
	switch schemaType {
	case "integer":
		return tools.Int
	case "number":
		return tools.Number
	case "boolean":
		return tools.Bool
	case "array":
		return tools.Array
	case "object":
		return tools.JSON
	}
	return tools.String
}
