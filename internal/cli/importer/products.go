package importer

import (
	"context"
	"fmt"
	"slices"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/cli/importer/tabular"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/product"
)

const (
	// partSize is how many products are one write. An import can be stopped between parts.
	partSize = 20

	maxProductName = 150
)

func products() Kind {
	return Kind{
		Name:    "products",
		Tool:    "tilopay_catalog_create_item",
		check:   checkProducts,
		columns: func() []tabular.Column { return known().Products },
	}
}

// listed is a product with its line in the file.
type listed struct {
	product.Product
	line int
}

type sampleProduct struct {
	Name string `json:"name"`
	money.Money
	Description string `json:"description,omitempty"`
	SoldOut     bool   `json:"sold_out,omitempty"`
}

func (p sampleProduct) Cells(language lang.Language) []string {
	cells := []string{p.Name, p.In(language), p.Description}
	if p.SoldOut {
		cells = append(cells, lang.T("sold out", "agotado").In(language))
	}
	return cells
}

// priceList is a file of products that is being checked.
type priceList struct {
	im  *Import
	env *tools.Env
	// unmarked is the currency of a price that names none.
	unmarked  string
	onlyTicks bool
	// first holds the first row of each name, which is folded.
	first   map[string]pricedRow
	pending []listed
}

type pricedRow struct {
	tabular.Row
	price money.Money
}

func checkProducts(ctx context.Context, env *tools.Env, im *Import) error {
	if im.table.Chosen("price") && !im.table.Chosen("sale price") && im.table.Has("sale price") {
		im.summarise(`%s is not read, since the price was chosen; add --column sale_price="TITLE" to read it too`,
			`no se lee %s, porque se eligió el precio; agregue --column sale_price="TÍTULO" para leerla `+
				"también",
			lang.Quote(im.table.Title("sale price")))
		im.table.Drop("sale price")
	}
	if err := checkAssumedCurrency(env, im); err != nil {
		return err
	}
	entries := im.entries()
	if len(entries) > 0 && entries[0].name == "" && onlyWords().MatchString(entries[0].text("price")) {
		entries[0].problem("it looks like a second row of titles, which may change what the price is; "+
			"give each column one title, in one row",
			"parece una segunda fila de títulos, que puede cambiar cuál es el precio; deje un título por columna")
	}
	markTotals(env, entries)
	list := priceList{
		im:        im,
		env:       env,
		unmarked:  unmarkedCurrency(env, im),
		onlyTicks: im.onlyTicks(),
		first:     map[string]pricedRow{},
	}
	for _, entry := range entries {
		if err := list.check(ctx, entry); err != nil {
			return err
		}
	}
	im.Report.Added = len(list.pending)
	for part := range slices.Chunk(list.pending, partSize) {
		im.Parts = append(im.Parts, im.createProducts(part))
	}
	return nil
}

func (l *priceList) check(ctx context.Context, e *entry) error {
	if reason := e.reasonToSkip(); reason != (lang.Text{}) {
		e.skip("%s", "%s", reason)
		return nil
	}
	if l.onlyTicks && e.inherited("status") == "" {
		e.problem("%s is blank where other rows say yes; write yes or no, or add --column status=none",
			"%s está en blanco donde otras filas dicen sí; escriba sí o no, o agregue --column "+
				"status=none",
			lang.Quote(l.im.table.Title("status")))
	}
	e.checkUnit()
	price := e.price(l.env, l.unmarked)
	if e.bad {
		return nil
	}
	if earlier, repeated := l.first[lang.Fold(e.name)]; repeated {
		return l.checkRepeat(e, price, earlier)
	}
	l.first[lang.Fold(e.name)] = pricedRow{Row: e.Row, price: price}
	existing, found, err := product.Lookup(ctx, l.env, e.name)
	switch {
	case err != nil:
		return err
	case !found:
		p := e.product(l.env, price)
		l.pending = append(l.pending, listed{Product: p, line: e.Line})
		l.im.sample(sampleProduct{p.Name, p.Money, lang.Clip(p.Description, 100), p.SoldOut})
	case existing.Money == price:
		l.im.Report.Unchanged++
	default:
		e.skip("%s exists at %s, not %s; an import changes no price, and tilopay_catalog_update_item does",
			"%s ya existe a %s, no a %s; importar no cambia precios, pero su asistente puede hacerlo",
			lang.Quote(e.name), existing.String(), price.String())
	}
	return nil
}

// checkRepeat takes two rows of one name as one product, unless something tells them apart.
func (l *priceList) checkRepeat(e *entry, price money.Money, earlier pricedRow) error {
	differences := e.Differences(earlier.Row, "name", "price", "sale price", "stock")
	if differences != nil && !l.im.table.Chosen("variant") {
		return l.im.refusal(&tabular.Question{
			Column:   "variant",
			Titles:   differences,
			Optional: true,
			Doubt: fmt.Sprintf("lines %d and %d are both %s and differ in %s, so each may be a variant",
				earlier.Line, e.Line, lang.Quote(e.name), tabular.QuoteAll(differences)),
		})
	}
	if earlier.price != price {
		e.problem("%s is on line %d too, at another price; give each product a name of its own",
			"%s también está en la línea %d, con otro precio; dé a cada producto su propio nombre",
			lang.Quote(e.name), earlier.Line)
	}
	l.im.Report.Unchanged++
	return nil
}

// reasonToSkip says why a row is no product for sale, if it is not.
func (e *entry) reasonToSkip() lang.Text {
	words := known().Words
	withdrawal := e.withdrawal()
	switch {
	case e.isTotal:
		return lang.T("it is a total", "es un total")
	case withdrawal != lang.Text{}:
		return withdrawal
	case words.UnsoldTypes.within(e.text("type")):
		return lang.T("its type is %s, which a payment link does not sell",
			"su tipo es %s, que no se vende con un enlace de pago", lang.Quote(e.text("type")))
	case e.text("interval") != "":
		return lang.T("it is charged again and again, as a plan is and a product is not",
			"se cobra periódicamente, como un plan y no como un producto")
	case e.unpriced() && e.hasVariants:
		return lang.T("it has no price of its own; its variants are the products",
			"no tiene precio propio; sus variantes son los productos")
	case e.unpriced() && e.parent != nil && e.text("image") != "" && e.variant() == "":
		return lang.T("it is only another image", "es solo otra imagen")
	case e.unpriced() && e.text("price") != "":
		return lang.T("it has no price, only %s", "no tiene precio, solo %s", e.describe("value", e.text("price")))
	case e.unpriced():
		return lang.T("it has no price", "no tiene precio")
	case e.name == "":
		return lang.T("it has no name", "no tiene nombre")
	case lang.Clip(e.name, maxProductName) != e.name:
		return lang.T("its name is longer than %d characters", "su nombre pasa de %d caracteres", maxProductName)
	}
	return lang.Text{}
}

func (e *entry) product(env *tools.Env, price money.Money) product.Product {
	p := product.Product{
		Name:        e.name,
		Money:       price,
		Description: e.shortened("description", e.description(), 2000),
		Category:    e.shortened("category", e.category(), 60),
		Brand:       e.shortened("brand", plainLine(e.inherited("brand")), 70),
		Image:       e.image(env),
		SoldOut:     e.soldOut(),
	}
	e.refuseCardNumber("name", p.Name)
	e.refuseCardNumber("description", p.Description)
	e.refuseCardNumber("category", p.Category)
	e.refuseCardNumber("brand", p.Brand)
	if p.SoldOut {
		e.remark("%s is out of stock, and is shown as sold out",
			"%s no tiene existencias y se muestra como agotado", lang.Quote(p.Name))
	}
	return p
}

// createProducts looks each name up again, since a part is planned long after the check.
func (im *Import) createProducts(part []listed) Part {
	return func(ctx context.Context, env *tools.Env) (*tools.Plan, error) {
		plan := &tools.Plan{Batch: true, Resource: im.resource()}
		for _, p := range part {
			_, found, err := product.Lookup(ctx, env, p.Name)
			if err != nil {
				return nil, err
			}
			if found {
				continue
			}
			step := product.CreateStep(env, p.Product)
			step.Line = lang.T("line %d", "línea %d", p.line)
			plan.Steps = append(plan.Steps, step)
		}
		return plan, nil
	}
}
