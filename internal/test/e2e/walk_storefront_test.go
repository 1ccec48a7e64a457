package e2e

import "path/filepath"

func storefrontCases() []walkCase {
	store, order := args{"store": "gimnasio-pura-vida"}, args{"orderNumber": "TPYS-4101-1"}
	domain := store.With("domain", "tienda.example.com", "target", "host.example.net")
	withDomain := func(c client) args {
		c.Do("tilopay_store_domain_add", domain).Done()
		return store
	}
	return []walkCase{{
		tool: "tilopay_store_list", args: given(args{}),
		check: func(_ client, r result) {
			r.Is("total", "1", "stores.0.name", "Gimnasio Pura Vida", "stores.0.store_status", "draft")
		},
	}, {
		tool: "tilopay_store_get", args: given(store), record: true,
		check: func(_ client, r result) {
			r.Is("total", "6", "out_of_date", "true").Find("products", "reference", shirt)
		},
	}, {
		tool: "tilopay_orders_list", args: given(args{}), record: true,
		check: func(_ client, r result) {
			r.Is("total", "2", "orders.0.product", shirt, "orders.0.order_status", "new", "orders.0.payment", "paid")
		},
	}, {
		tool: "tilopay_orders_get", args: given(order), record: true,
		check: func(_ client, r result) {
			r.Is("product", shirt, "refundable", "11500.00", "email", "lucia.mora@example.com")
		},
	}, {
		tool: "tilopay_store_domain_status", args: withDomain, record: true,
		check: func(_ client, r result) { r.Is("dns", "missing", "expected.value", "host.example.net") },
	}, {
		tool: "tilopay_store_save", args: given(args{"name": "Ropa Añil", "products": []string{shirt}}), record: true,
		check: func(c client, r result) {
			c.Call("tilopay_store_get", args{"store": r.Get("store")}).Is("store", "ropa-anil", "store_status", "draft", "total", "1")
		},
	}, {
		tool: "tilopay_store_publish", args: given(store), record: true,
		check: func(c client, r result) {
			fileHas(c, filepath.Join(r.Is("observed.site_intact", "true").Get("path"), "index.html"), shirt, `href="https://tilo.co/link/SANDBOX4101"`)
			c.Call("tilopay_store_get", store).Is("store_status", "published", "out_of_date", "false")
		},
	}, {
		tool: "tilopay_store_domain_add", args: given(domain), record: true,
		check: func(c client, r result) {
			r.Is("dns_record.type", "CNAME", "dns_record.value", "host.example.net")
			c.Call("tilopay_store_get", store).Is("domain", "tienda.example.com")
		},
	}, {
		tool: "tilopay_orders_enable",
		args: func(c client) args {
			c.Do("tilopay_orders_disable", args{}).Done()
			return args{}
		},
		check: func(c client, _ result) { c.Call("tilopay_orders_list", args{}).Is("orders_enabled", "true") },
	}, {
		tool: "tilopay_orders_update_status", args: given(order.With("status", "shipped", "tracking", "CR123")), record: true,
		check: func(c client, _ result) {
			c.Call("tilopay_orders_get", order).Is("order_status", "shipped", "tracking", "CR123", "history.0.by", "owner")
		},
	}, {
		tool: "tilopay_store_delete", args: given(store), record: true,
		check: func(c client, r result) {
			fileHas(c, filepath.Join(r.Get("path"), "index.html"), "Esta tienda está cerrada")
			c.Call("tilopay_store_get", store).Is("store_status", "closed", "out_of_date", "false")
		},
	}, {
		tool: "tilopay_store_domain_remove", args: withDomain, record: true,
		check: func(c client, _ result) { c.Call("tilopay_store_get", store).OK().Is("domain", "") },
	}, {
		tool: "tilopay_orders_disable", args: given(args{}), record: true,
		check: func(c client, _ result) {
			c.Call("tilopay_orders_list", args{}).Is("orders_enabled", "false", "total", "2")
		},
	}}
}
