package e2e

import (
	"os"

	"tilopay-mcp/internal/test/harness"
)

const shirt = "Camiseta Pura Vida"

func linkIsLive(c client, link string) bool {
	_, live := c.Link(link)
	return live
}

// fileHas ends the test unless a file holds each of the texts.
func fileHas(c client, path string, texts ...string) {
	c.T.Helper()
	content, err := os.ReadFile(path)
	c.Check(err)
	harness.Contains(c.T, string(content), texts...)
}

func productsCases() []walkCase {
	return []walkCase{{
		tool: "tilopay_catalog_list_items", args: given(args{}),
		check: func(_ client, r result) {
			r.Is("total", "8").Find("items", "reference", shirt).Is("amount", "11500.00", "currency", "CRC", "editable", "true", "short_link", "https://tilo.co/link/SANDBOX4101")
			r.Find("items", "id", "302").Is("reference", "Tarjeta de regalo", "amount", "50.00", "editable", "false")
		},
	}, {
		tool: "tilopay_catalog_get_item", args: given(args{"itemId": shirt}), record: true,
		check: func(_ client, r result) { r.Is("sales.count", "1", "sales.gross_before_refunds.CRC", "11500.00") },
	}, {
		tool: "tilopay_catalog_create_item", args: given(args{"name": "Toalla", "amount": "19.99", "currency": "USD", "use_last_image": true}),
		check: func(c client, r result) {
			r.Is("observed.exists", "true", "observed.amount", "19.99")
			c.Call("tilopay_catalog_get_item", args{"itemId": r.Get("id")}).Is("reference", "Toalla", "short_link", r.Get("short_link"))
		},
	}, {
		tool: "tilopay_catalog_update_item", args: given(args{"itemId": shirt, "amount": "12500"}), record: true,
		check: func(c client, r result) {
			harness.Equal(c.T, "the old link is live", linkIsLive(c, "4101"), false)
			harness.Equal(c.T, "the new link is live", linkIsLive(c, r.Get("short_link")), true)
			c.Call("tilopay_catalog_get_item", args{"itemId": shirt}).Is("amount", "12500.00", "sales.count", "1")
		},
	}, {
		tool: "tilopay_catalog_feed", args: given(args{"platform": "meta"}), record: true,
		check: func(c client, r result) {
			fileHas(c, r.Is("products", "6").Get("path"), shirt, "11500.00 CRC", "https://tilo.co/link/SANDBOX4101")
		},
	}, {
		tool: "tilopay_catalog_delete_item", args: given(args{"itemId": shirt}), record: true,
		check: func(c client, _ result) {
			harness.Equal(c.T, "the link is live", linkIsLive(c, "4101"), false)
			c.Call("tilopay_catalog_get_item", args{"itemId": shirt}).Fails("not_found")
		},
	}}
}
