package storefront_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/test/harness"
)

type args = harness.Args

const (
	save    = "tilopay_store_save"
	get     = "tilopay_store_get"
	publish = "tilopay_store_publish"

	shirt, shirtLink = "Camiseta Pura Vida", "4101"
)

var gym = args{"store": "gimnasio-pura-vida"}

func wantFiles(c *harness.Client, folder, pattern string, want int) {
	c.T.Helper()
	found, err := filepath.Glob(filepath.Join(folder, pattern))
	c.Check(err)
	harness.Equal(c.T, "files like "+pattern, len(found), want)
}

// pagesSaying counts the product pages that have some text.
func pagesSaying(c *harness.Client, folder, text string) (count int) {
	paths, err := filepath.Glob(filepath.Join(folder, "p", "*"))
	c.Check(err)
	for _, path := range paths {
		page, err := os.ReadFile(path)
		c.Check(err)
		if strings.Contains(string(page), text) {
			count++
		}
	}
	return count
}

func TestClosingReplacesEveryPageThoughTheFolderWasLost(t *testing.T) {
	c := harness.Gym(t)
	folder := c.Do(publish, gym).Done().Get("path")
	c.Do("tilopay_catalog_delete_item", args{"itemId": shirt}).Done()
	c.Check(os.RemoveAll(folder))
	c.Do("tilopay_store_delete", gym).Done()
	harness.Equal(t, "closed pages", pagesSaying(c, folder, "está cerrada"), 6)
	c.Call(get, gym).Is("out_of_date", "false")
}

func TestSavingChangesOnlyWhatIsGiven(t *testing.T) {
	c := harness.Gym(t)
	created := args{"name": "../Café Ñ", "whatsapp": "8888-1234", "color": "#FFCC00", "products": []string{"Tapete de yoga", shirt, shirt}}
	c.Do(save, created).Done().Is("store", "cafe-n", "store_status", "draft")
	c.Call(save, created).Is("status", "duplicate", "store", "cafe-n")
	c.Call(save, args{"name": "../cafe n", "color": "#000000"}).Fails("invalid_arguments", "taken")
	c.Call(save, args{"name": "Café, Ñ"}).Done().Is("store", "cafe-n-2")

	cafe := args{"store": "cafe-n"}
	c.Do(save, cafe.With("name", "Cafetal", "clear", "color", "whatsapp", "")).Done()
	c.Call(get, args{"store": "CAFETAL"}).Is("store", "cafe-n", "settings.whatsapp", "+50688881234", "settings.color", "", "settings.language", "es",
		"total", "2", "products.0.reference", "Tapete de yoga")
	c.Call(save, cafe.With("products", []string{})).Done()
	c.Call(get, cafe).Is("total", "6", "shows_all_products", "true")

	c.Call(save, args{}).Fails("invalid_arguments", "name")
	c.Call(save, args{"store": "nowhere", "name": "x"}).Fails("not_found")
	c.Call(save, cafe.With("name", "gimnasio-pura-vida")).Fails("invalid_arguments", "taken")
	c.Call(save, cafe.With("color", "red;}")).Fails("invalid_arguments", "#rrggbb")
	c.Call(save, cafe.With("whatsapp", "12")).Fails("invalid_arguments", "whatsapp")
	c.Call(save, cafe.With("logo_url", "https://img.example.com/a.png")).Fails("invalid_arguments", "allowed_hosts")
	c.Call(save, cafe.With("products", []string{"ropa"})).Fails("ambiguous")
}

func TestTheSiteFollowsItsProducts(t *testing.T) {
	c := harness.Gym(t)
	approved := c.Approve(publish, gym)
	c.Do("tilopay_catalog_update_item", args{"itemId": shirt, "description": "Otra"}).Done()
	c.Call(publish, approved).Fails("stale")
	folder := c.Do(publish, gym).Done().Get("path")
	c.Call(publish, gym).Is("status", "duplicate")

	c.Check(os.WriteFile(filepath.Join(folder, "netlify.toml"), nil, 0o600))
	c.Call(get, gym).Is("out_of_date", "false")
	c.Do("tilopay_catalog_delete_item", args{"itemId": shirt}).Done().Is("stores_to_publish_again.0", "gimnasio-pura-vida")
	c.Call(get, gym).Is("out_of_date", "true")
	c.Do(publish, gym).Done()
	harness.Equal(t, "pages that sell", pagesSaying(c, folder, "Comprar ahora"), 5)
	harness.Equal(t, "pages that are gone", pagesSaying(c, folder, "ya no está a la venta"), 1)

	c.Check(os.Remove(filepath.Join(folder, "style.css")))
	c.Call(get, gym).Is("out_of_date", "true")
	c.Do(publish, gym).Done()

	c.Do("tilopay_store_delete", gym).Done()
	c.Call("tilopay_store_delete", gym).Is("status", "duplicate")
	harness.Equal(t, "closed pages", pagesSaying(c, folder, "está cerrada"), 6)
	harness.Equal(t, "pages that sell", pagesSaying(c, folder, "Comprar"), 0)
	wantFiles(c, folder, "netlify.toml", 1)
	c.Do(publish, gym).Done()
	c.Call(get, gym).Is("store_status", "published", "out_of_date", "false")
}

func TestAnInterruptedPublicationIsSettledFromTheDisk(t *testing.T) {
	for point, status := range map[gate.Point]string{gate.Checkpointed: "done", gate.Sent: "duplicate"} {
		t.Run(string(point), func(t *testing.T) {
			c := harness.Gym(t)
			if _, err := c.Dial(harness.Dial{KillAt: string(point)}).Try(context.Background(), publish, c.Approve(publish, gym)); err == nil {
				t.Fatal("the server was not killed")
			}
			c.Do(publish, gym).Is("status", status)
			c.Call(get, gym).Is("store_status", "published", "out_of_date", "false")
		})
	}
}

func TestAStoreThatCannotBeWrittenStaysADraft(t *testing.T) {
	c := harness.Gym(t)
	c.Check(os.MkdirAll(filepath.Join(c.Dir(), "exports"), 0o700))
	c.Check(os.WriteFile(filepath.Join(c.Dir(), "exports", "stores"), nil, 0o600))
	c.Do(publish, gym).Fails("internal", "writable")
	c.Call(get, gym).Is("store_status", "draft")

	c.AddCommerce("other")
	c.Call("tilopay_switch_commerce", args{"commerce": "other"}).OK()
	empty := c.Call(save, args{"name": "Vacía", "commerce": "other"}).Done().Get("store")
	c.Call(publish, args{"store": empty}).Fails("invalid_arguments", "no products")
}

func TestDomains(t *testing.T) {
	c := harness.Gym(t)
	const add, remove = "tilopay_store_domain_add", "tilopay_store_domain_remove"
	c.Run("config", "set", "allowed_hosts", "example.com,example.co.cr,host.example.net,tienda.example.com").Succeeds()
	for _, bad := range []string{"localhost", "a.local", "192.0.2.1", "a b.com", "a.com/path", "-a.com", "ñ.com", "a..com", strings.Repeat("a", 64) + ".com"} {
		c.Call(add, gym.With("domain", bad, "target", "host.example.net")).Fails("invalid_arguments", "domain must")
	}
	for _, bad := range []string{"127.0.0.1", "10.0.0.1", "::1", "host"} {
		c.Call(add, gym.With("domain", "example.com", "target", bad)).Fails("invalid_arguments", "target must")
	}
	c.Call(remove, gym).Fails("not_configured")
	for _, record := range [][3]string{
		{"example.com", "host.example.net", "ALIAS"}, {"example.co.cr", "host.example.net", "ALIAS"}, {"example.com", "192.0.2.1", "A"},
		{"example.com", "2001:db8::1", "AAAA"},
	} {
		c.Call(add, gym.With("domain", record[0], "target", record[1])).Done().Is("dns_record.type", record[2])
		c.Do(remove, gym).Done()
	}
	c.Call(add, gym.With("domain", "host.example.net", "target", "host.example.net")).Done().Is("dns_record", "")
	c.Do(remove, gym).Done()
	c.Call(add, gym.With("domain", "https://Tienda.Example.com/", "target", "host.example.net.")).Done().Is("dns_record.name", "tienda.example.com")
	c.Call(add, gym.With("domain", "otra.example.com", "target", "host.example.net")).Fails("invalid_arguments", remove)
	other := c.Call(save, args{"name": "Otra"}).Done().Get("store")
	c.Call(add, args{"store": other, "domain": "tienda.example.com", "target": "host.example.net"}).Fails("invalid_arguments", "gimnasio-pura-vida")

	c.Hook("addresses-host.example.net", "192.0.2.1 192.0.2.2")
	for _, answer := range [][3]string{
		{"", "", "missing"}, {"HOST.example.net.", "", "correct"}, {"old.example.org.", "198.51.100.1", "wrong"},
		{"edge.example.org.", "192.0.2.2", "correct"}, {"tienda.example.com.", "198.51.100.1", "wrong"},
	} {
		c.Hook("cname-tienda.example.com", answer[0])
		c.Hook("addresses-tienda.example.com", answer[1])
		c.Call("tilopay_store_domain_status", gym).Is("dns", answer[2])
	}

	folder := c.Do(publish, gym).Done().Is("url", "https://tienda.example.com/").Get("path")
	wantFiles(c, folder, "feeds/*", 4)
	c.Do(remove, gym).Done()
	c.Do(publish, gym).Done()
	wantFiles(c, folder, "CNAME", 0)
}

func TestOnlyTheOwnerSendsCustomersToAnUnknownAddress(t *testing.T) {
	c := harness.Gym(t)
	const add = "tilopay_store_domain_add"
	c.Call(save, gym.With("whatsapp", "7010-0001")).Is("approval", "code").Has("sent to", "+50670100001")
	c.Call(save, args{"name": "Otra", "email": "pagos@evil.example"}).Is("approval", "code")
	c.Call(add, gym.With("domain", "evil.example", "target", "host.example.net")).Is("approval", "code")

	c.Run("config", "set", "business_contacts", "+50670100001").Succeeds()
	c.Run("config", "set", "allowed_hosts", "gimnasio.example").Succeeds()
	c.Call(save, args{"name": "Otra", "whatsapp": "7010-0001", "email": "hola@gimnasio.example"}).Done()
	c.Call(add, gym.With("domain", "www.gimnasio.example", "target", "host.example.net")).Done()
}
