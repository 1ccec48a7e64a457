package sandbox

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"tilopay-mcp/internal/base/money"
)

// catalogState holds the items that the merchant made in Tilopay's panel. What these two
// endpoints answer is not published: the fields are those of the hosted server's items.
type catalogState struct{ Items []panelItem }

type panelItem struct {
	ID   int64
	Name string
	money.Money
}

func (i panelItem) wire() object {
	return object{
		"id": i.ID, "reference": i.Name, "amount": i.Amount.String(), "currency": i.Currency,
		"short_link": "https://tp.cr/s/SANDBOX" + strconv.FormatInt(i.ID, 10), "has_qr": 1, "picture": nil,
	}
}

func catalogArea() area {
	return area{
		routes: map[string]route{
			"getLinkPaymentList": {path: []string{"key", "limit"}, serve: listPanelItems},
			"getLinkPaymentById": {path: []string{"id", "key"}, serve: getPanelItem},
		},
		seed: seedCatalog,
	}
}

func listPanelItems(r *request) reply {
	limit, err := strconv.Atoi(r.text("limit"))
	if err != nil || limit < 0 {
		return oops()
	}
	items := []object{}
	for _, item := range r.Catalog.Items[:min(limit, len(r.Catalog.Items))] {
		items = append(items, item.wire())
	}
	return ok(object{"type": "200", "items": items})
}

func getPanelItem(r *request) reply {
	at := slices.IndexFunc(r.Catalog.Items, func(item panelItem) bool {
		return strconv.FormatInt(item.ID, 10) == r.text("id")
	})
	if at < 0 {
		return reply{http.StatusNotFound, object{"type": "404", "message": "Item not found"}}
	}
	return ok(object{"type": "200", "item": r.Catalog.Items[at].wire()})
}

// SeededProduct is something that the gym's shop sells. Its link's Reference is its name.
type SeededProduct struct {
	Link
	Category string
	// Sold is how long ago it was bought, if it was.
	Sold time.Duration
}

// SeededProducts are the gym's shop, of which two things have been bought.
func SeededProducts() []SeededProduct {
	product := func(
		id int64, name string, colones money.Amount, category, description string, sold time.Duration,
	) SeededProduct {
		price := money.Money{Amount: colones * 100, Currency: "CRC"}
		return SeededProduct{
			Link{ID: id, Money: price, Reference: name, Description: description, Reusable: true},
			category,
			sold,
		}
	}
	return []SeededProduct{
		product(4101, "Camiseta Pura Vida", 11500, "Ropa",
			"Tela ligera de secado rápido, con el logo del gimnasio.", 2*day),
		product(4102, "Gorra deportiva", 8900, "Ropa", "Ajustable, con banda que absorbe el sudor.", 0),
		product(4103, "Botella térmica 750 ml",
			9750, "Accesorios", "Acero inoxidable. Mantiene el agua fría todo el día.", 5*day),
		product(4104, "Bandas de resistencia", 14200, "Accesorios",
			"Juego de tres, de suave a fuerte, con su bolsa.", 0),
		product(4105, "Tapete de yoga", 21000, "Accesorios", "Antideslizante, de 6 mm, con correa para llevarlo.", 0),
		product(4106, "Proteína de vainilla 1 kg", 27500, "Nutrición", "Suero de leche. Rinde 30 porciones.", 0),
	}
}

func seedCatalog(r *request) {
	r.Catalog.Items = []panelItem{
		{301, "Pase de un día", money.Money{Amount: 400000, Currency: "CRC"}},
		{302, "Tarjeta de regalo", money.Money{Amount: 5000, Currency: "USD"}},
	}
	for i, seeded := range SeededProducts() {
		link := r.addLink(seeded.Link)
		if seeded.Sold != 0 {
			r.payLink(link, Payer{Email: Customers()[10+i].Email}, r.now.Add(-seeded.Sold))
		}
	}
}
