package products_test

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"os"
	"strings"
	"testing"

	"tilopay-mcp/internal/test/harness"
)

func TestFeedsHaveEachPlatformsFields(t *testing.T) {
	c := harness.Gym(t)
	c.Run("config", "set", "allowed_hosts", "img.example.com").Succeeds()
	const name = `=1+1 "Café" <b> & más`
	id := c.Call(create, args{"name": name, "amount": "19.99", "currency": "USD", "description": "Uno,\ndos", "image_url": "https://img.example.com/w,h.jpg"}).Done().Get("id")
	c.Call(update, args{"itemId": id, "sold_out": true}).Done()
	c.Call("tilopay_catalog_feed", args{"platform": "meta"}).Done().Has("6 of 7 products have no image_url", "several currencies", "straight to their Tilopay links")
	c.Call("tilopay_catalog_feed", args{"platform": "meta", "currency": "EUR"}).Fails("not_found")

	store := args{"store": "Gimnasio Pura Vida"}
	c.Do("tilopay_store_domain_add", store.With("domain", "tienda.example.com", "target", "host.example.net")).Done()
	c.Do("tilopay_store_publish", store).Done()
	c.Call("tilopay_catalog_feed", store.With("platform", "google")).Is("feed_url", "https://tienda.example.com/feeds/google.xml")
	c.Call("tilopay_store_list", args{}).Is("stores.0.url", "https://tienda.example.com/")
	read := func(platform string) []byte {
		content, err := os.ReadFile(c.Call("tilopay_catalog_feed", store.With("platform", platform, "currency", "USD")).Done().Is("warnings", "").Get("path"))
		c.Check(err)
		return content
	}
	page := "https://tienda.example.com/p/1-1-cafe-b-mas-" + strings.ToLower(id[len(id)-6:]) + ".html"
	for platform, idColumn := range map[string]string{"meta": "id", "tiktok": "sku_id", "pinterest": "id"} {
		rows, err := csv.NewReader(bytes.NewReader(read(platform))).ReadAll()
		c.Check(err)
		harness.Equal(t, "header", strings.Join(rows[0], " "), idColumn+" title description availability condition price link image_link brand product_type")
		harness.Equal(t, "row", strings.Join(rows[1], "|"),
			id+"| "+name+"|Uno, dos|out of stock|new|19.99 USD|"+page+"|https://img.example.com/w%2Ch.jpg|Gimnasio Pura Vida|")
	}

	var rss struct {
		Item struct {
			Fields []struct {
				XMLName xml.Name
				Text    string `xml:",chardata"`
			} `xml:",any"`
		} `xml:"channel>item"`
	}
	c.Check(xml.Unmarshal(read("google"), &rss))
	var fields []string
	for _, field := range rss.Item.Fields {
		harness.Equal(t, "namespace", field.XMLName.Space, "http://base.google.com/ns/1.0")
		fields = append(fields, field.XMLName.Local+":"+field.Text)
	}
	harness.Equal(t, "item", strings.Join(fields, "|"), "id:"+id+"|title:"+name+"|description:Uno, dos|availability:out_of_stock|condition:new|price:19.99 USD|link:"+
		page+"|image_link:https://img.example.com/w%2Ch.jpg|identifier_exists:no")
}

func TestAFeedSaysWhatItLacks(t *testing.T) {
	c := harness.Gym(t)
	const feed = "tilopay_catalog_feed"
	c.Call(list, args{"include_qr": false}).Is("total", "8")
	c.Call(feed, args{"platform": "meta", "send_email": true}).Done().Has("No email was sent")

	store := args{"store": "Gimnasio Pura Vida"}
	c.Do("tilopay_store_publish", store).Done()
	c.Do("tilopay_store_domain_add", store.With("domain", "tienda.example.com", "target", "host.example.net")).Done()
	c.Call(feed, store.With("platform", "meta")).Done().Has("until it is published")
}

func TestABrandIsNeverMadeUp(t *testing.T) {
	c := harness.Gym(t)
	c.Run("config", "set", "business_name", "").Succeeds()
	content, err := os.ReadFile(c.Call("tilopay_catalog_feed", args{"platform": "tiktok"}).Done().Has("business_name").Get("path"))
	c.Check(err)
	harness.Equal(t, "the commerce's id is a brand", bytes.Contains(content, []byte("default")), false)
}
