package importer

import (
	"context"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/cli/importer/tabular"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/product"
)

// partSize is how many products are one write. An import can be stopped between parts.
const partSize = 20

func products() Kind {
	return Kind{Name: "products", Tool: "tilopay_catalog_create_item", check: checkProducts, columns: []tabular.Column{
		{Name: "name", Required: true, Titles: "name,nombre,product,producto,product name,nombre del producto,title,título,item,artículo,item name," +
			"servicio,service,description,descripción,reference,referencia"},
		// Between two prices, such as the cost and the price with tax, only the merchant can choose.
		{Name: "price", Required: true, Money: true, Titles: "price|precio|precio de venta|precio venta al público|pvp|precio unitario|unit price|" +
			"regular price|precio normal|variant price|precio final|precio con iva,amount,monto,importe,valor"},
		{Name: "currency", Titles: "currency,moneda,divisa,currency code"},
		{Name: "description", Titles: "description,descripción,descripción del producto,product description,short description,descripción corta,detalle,details"},
		{Name: "category", Titles: "category,categoría,categories,categorías,product category"},
		{Name: "brand", Titles: "brand,marca"},
		{Name: "image", Titles: "image url,url de imagen,image,imagen,image link,image src,foto,photo"},
	}}
}

// listed is a product with its line in the file.
type listed struct {
	product.Product
	line int
}

func checkProducts(ctx context.Context, env *tools.Env, im *Import) error {
	var pending []listed
	first, unmarked := map[string]listed{}, unmarkedCurrency(env, im)
	for r := range im.rows {
		if slices.Contains([]string{"total", "totales", "subtotal", "total general", "grand total"}, strings.TrimSuffix(lang.Fold(r.text("name")), ":")) {
			r.skip("it is a total")
			continue
		}
		p := r.product(env, unmarked)
		if r.bad {
			continue
		}
		if earlier, repeated := first[lang.Fold(p.Name)]; repeated {
			if im.Report.Unchanged++; earlier.Money != p.Money {
				r.problem("%s is on line %d too, at another price; give each product a name of its own", lang.Quote(p.Name), earlier.line)
			}
			continue
		}
		first[lang.Fold(p.Name)] = listed{p, r.Line}
		switch existing, found, err := product.Lookup(ctx, env, p.Name); {
		case err != nil:
			return err
		case !found:
			pending = append(pending, listed{p, r.Line})
			im.sample(struct {
				Name string `json:"name"`
				money.Money
				Description string `json:"description,omitempty"`
			}{p.Name, p.Money, lang.Clip(p.Description, 100)})
		case existing.Money == p.Money:
			im.Report.Unchanged++
		default:
			r.skip("%s exists at %s, not %s; an import changes no price, and tilopay_catalog_update_item does", lang.Quote(p.Name), existing.Money, p.Money)
		}
	}
	im.Report.Added = len(pending)
	for part := range slices.Chunk(pending, partSize) {
		im.Parts = append(im.Parts, im.createProducts(part))
	}
	return nil
}

// createProducts looks each name up again, since a part is planned long after the check.
func (im *Import) createProducts(part []listed) Part {
	return func(ctx context.Context, env *tools.Env) (*tools.Plan, error) {
		plan := &tools.Plan{Batch: true, Resource: im.resource()}
		for _, p := range part {
			if _, found, err := product.Lookup(ctx, env, p.Name); err != nil {
				return nil, err
			} else if !found {
				step := product.CreateStep(env, p.Product)
				step.Line = lang.T("line %d", "línea %d", p.line)
				plan.Steps = append(plan.Steps, step)
			}
		}
		return plan, nil
	}
}

func (r *row) product(env *tools.Env, unmarked string) product.Product {
	p := product.Product{
		Name: r.parsed("name", true, upTo(150)), Money: r.price(env, unmarked), Description: r.parsed("description", false, upTo(2000)),
		Category: r.parsed("category", false, upTo(60)), Brand: r.parsed("brand", false, upTo(70)),
		Image: r.parsed("image", false, func(address string) (string, error) { return address, tools.CheckAllowedURL(address, env.Settings) }),
	}
	if p.Description == p.Name {
		p.Description = ""
	} else if p.Description != "" { // It may have paragraphs.
		lines := strings.Split(r.Cell("description").Text, "\n")
		for i, line := range lines {
			lines[i] = lang.OneLine(line)
		}
		p.Description = strings.Join(lines, "\n")
	}
	return p
}
