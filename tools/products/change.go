package products

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/paylink"
	"tilopay-mcp/tools/merchant/product"
	"tilopay-mcp/tools/merchant/shop"
)

func createItem(ctx context.Context, env *tools.Env, args catalogCreateItemArgs) (*tools.Plan, error) {
	p := product.Product{
		Name: args.Name, Money: money.Money{Amount: args.Amount, Currency: args.Currency},
		Description: args.Description, Category: args.Category, Brand: args.Brand, Image: args.ImageURL,
	}
	was, err := product.FormerPrice(ctx, env, p.Name)
	if err != nil {
		return nil, err
	}
	plan := &tools.Plan{
		Preview: confirm.Preview{
			Summary: lang.T("Create a product at %s", "Crear un producto a %s", p.Money),
			Consequence: lang.T("Anyone who has its link can buy it, any number of times.",
				"Cualquier persona que tenga su enlace podrá comprarlo, cuantas veces quiera."),
			Reversible: true,
		},
		Resource: tools.Resource{Kind: "product", ID: p.Name, Personal: true},
		Steps:    []tools.Step{product.OfferStep(env, p, was)},
		Refusal:  checkName(ctx, env, p),
	}
	showChanges(plan, product.Product{}, p)
	return plan, nil
}

func checkName(ctx context.Context, env *tools.Env, p product.Product) error {
	if p.Name == "" {
		return fault.New(fault.InvalidArguments, "name must have something to read")
	}
	other, taken, err := product.Lookup(ctx, env, p.Name)
	if taken && other.ID != p.ID {
		return fault.New(fault.InvalidArguments, "the product %s is already called %s, at %s. "+
			"Change that one with tilopay_catalog_update_item, or choose another name",
			other.ID, lang.Quote(other.Name), other.Money)
	}
	return err
}

// showChanges adds to a plan the fields that differ, all but the price.
func showChanges(plan *tools.Plan, before, after product.Product) {
	for _, edit := range []tools.Edit{
		{Field: "name", Label: lang.T("Name", "Nombre"), Old: before.Name, New: after.Name},
		{
			Field: "description",
			Label: lang.T("Description", "Descripción"),
			Old:   before.Description,
			New:   after.Description,
		},
		{Field: "category", Label: lang.T("Category", "Categoría"), Old: before.Category, New: after.Category},
		{Field: "brand", Label: lang.T("Brand", "Marca"), Old: before.Brand, New: after.Brand},
		{Field: "image_url", Label: lang.T("Image", "Imagen"), Old: before.Image, New: after.Image},
	} {
		plan.Edit(edit)
	}
	if before.SoldOut == after.SoldOut {
		return
	}
	stock := lang.T("for sale", "a la venta")
	if after.SoldOut {
		stock = lang.T("sold out", "agotado")
	}
	plan.Preview.Details = append(plan.Preview.Details, confirm.Fact("Availability", "Disponibilidad", stock))
}

func (args catalogUpdateItemArgs) applyTo(p product.Product) product.Product {
	p.Name = cmp.Or(args.Name, p.Name)
	p.Amount = cmp.Or(args.Amount, p.Amount)
	p.Currency = cmp.Or(args.Currency, p.Currency)
	p.Description = *cmp.Or(args.Description, &p.Description)
	p.Category = *cmp.Or(args.Category, &p.Category)
	p.Brand = *cmp.Or(args.Brand, &p.Brand)
	p.Image = *cmp.Or(args.ImageURL, &p.Image)
	p.SoldOut = *cmp.Or(args.SoldOut, &p.SoldOut)
	return p
}

// outdated joins the result of a change to a product.
type outdated struct {
	Stores []string `json:"stores_to_publish_again,omitempty"`
	Note   string   `json:"note,omitempty"`
}

// planFor starts the plan of a change to a product.
func planFor(ctx context.Context, env *tools.Env, p product.Product, note string) (*tools.Plan, error) {
	stores, err := shop.Showing(ctx, env, p.ID)
	return &tools.Plan{
		Preview: confirm.Preview{Details: []confirm.Detail{
			confirm.Quoted("Product", "Producto", p.Name),
			confirm.Fact("Stores to publish again", "Tiendas que debe volver a publicar", strings.Join(stores, ", ")),
		}},
		Facts: p, Resource: tools.Resource{Kind: "product", ID: p.ID}, Result: outdated{stores, note},
	}, err
}

func updateItem(ctx context.Context, env *tools.Env, args catalogUpdateItemArgs) (*tools.Plan, error) {
	before, err := product.Get(ctx, env, args.ItemID)
	if err != nil {
		return nil, err
	}
	after := args.applyTo(before)
	switch {
	case args == catalogUpdateItemArgs{ItemID: args.ItemID}:
		return nil, fault.New(fault.InvalidArguments, "give at least one field to change, such as amount or name")
	case after.Currency != before.Currency && args.Amount == 0:
		return nil, fault.New(fault.InvalidArguments,
			"a new currency needs its amount too, since prices are never converted")
	}
	if err := checkName(ctx, env, after); err != nil {
		return nil, err
	}
	var (
		links  []paylink.State
		relink bool
	)
	if args.Amount != 0 {
		if links, err = liveLinks(ctx, env, before); err != nil {
			return nil, err
		}
		// At the same price a working link stays. Any others are left from a change of price that was interrupted.
		works := func(link paylink.State) bool { return link.ID == before.LinkID && !link.Gone }
		relink = after.Money != before.Money || !slices.ContainsFunc(links, works)
		if !relink {
			links = slices.DeleteFunc(links, works)
		}
	}
	was, err := product.ReplacedPrice(ctx, env, before, after)
	if err != nil {
		return nil, err
	}
	plan, err := planFor(ctx, env, before, caveat(before, after, relink))
	if err != nil {
		return nil, err
	}
	showChanges(plan, before, after)
	plan.Preview.Summary = lang.T("Change a product's details", "Cambiar los datos de un producto")
	plan.Preview.Reversible = len(links) == 0
	plan.Preview.Consequence = lang.T("Its link and its price stay the same.", "Su enlace y su precio siguen iguales.")
	plan.Steps = []tools.Step{{
		Effect: edit{after, was}, Locks: after.Locks(), Line: lang.T("Save the product", "Guardar el producto"),
	}}
	if relink {
		plan.Steps[0] = product.OfferStep(env, after, was)
		plan.Preview.Summary = lang.T("Change a product's price from %s to %s",
			"Cambiar el precio de un producto de %s a %s", before.Money, after.Money)
		plan.Preview.Consequence = lang.T("The product gets a new link.", "El producto tendrá un enlace nuevo.")
	} else if len(links) > 0 {
		plan.Preview.Summary = lang.T("Delete the link of a product's earlier price",
			"Eliminar el enlace del precio anterior de un producto")
	}
	if len(links) > 0 {
		plan.Preview.Consequence = lang.T(
			"%s The old link is deleted: wherever it was shared or printed as a QR, it stops working.",
			"%s El enlace anterior se elimina: dejará de funcionar donde se haya compartido o impreso como QR.",
			plan.Preview.Consequence)
	}
	for _, link := range links {
		plan.Steps = append(plan.Steps, retire(before, link, false))
	}
	return plan, nil
}

// caveat says what a change does not reach.
func caveat(before, after product.Product, relink bool) string {
	switch {
	case after.SoldOut && !before.SoldOut:
		return "Whoever already has the link can still pay it. Deleting the product stops that."
	case after.Name != before.Name && !relink:
		return "Tilopay's payment page keeps the old name until the product gets a new link."
	}
	return ""
}

func deleteItem(ctx context.Context, env *tools.Env, args catalogDeleteItemArgs) (*tools.Plan, error) {
	p, err := product.Get(ctx, env, args.ItemID)
	if err != nil {
		return nil, err
	}
	links, err := liveLinks(ctx, env, p)
	if err != nil {
		return nil, err
	}
	plan, err := planFor(ctx, env, p, "")
	plan.Preview.Summary = lang.T("Delete a product priced at %s", "Eliminar un producto con precio de %s", p.Money)
	plan.Preview.Details = append(plan.Preview.Details, confirm.Fact("Link", "Enlace", p.URL))
	plan.Preview.Consequence = lang.T(
		"Its link stops working, wherever it was shared or printed as a QR. Its sales and orders stay.",
		"Su enlace dejará de funcionar donde se haya compartido o impreso como QR. Sus ventas y pedidos se conservan.")
	for i, link := range links {
		plan.Steps = append(plan.Steps, retire(p, link, i == len(links)-1))
	}
	if len(links) == 0 {
		plan.Steps = []tools.Step{{
			Effect: removal{p.ID}, Locks: p.Locks(), Match: tools.SameDay("delete product", p.ID),
		}}
	}
	return plan, err
}
