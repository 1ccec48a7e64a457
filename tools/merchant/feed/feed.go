// Package feed writes product feeds in the formats that advertising platforms read.
package feed

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/xml"
	"strings"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
)

// Platform is a reader of feeds.
type Platform string

// The platforms.
const (
	Meta      Platform = "meta"
	Google    Platform = "google"
	TikTok    Platform = "tiktok"
	Pinterest Platform = "pinterest"
)

// Platforms lists every platform.
func Platforms() []Platform { return []Platform{Meta, Google, TikTok, Pinterest} }

// PlatformNamed also takes the names of Meta's two networks, which read one catalog.
func PlatformNamed(name string) Platform {
	if name == "facebook" || name == "instagram" {
		return Meta
	}
	return Platform(name)
}

// Extension is that of the platform's file, without the dot.
func (p Platform) Extension() string {
	if p == Google {
		return "xml"
	}
	return "csv"
}

// Feed is a shop's products.
type Feed struct {
	// Shop also stands in for a missing brand, except at Google, which forbids a guess.
	Shop, Link string
	Items      []Item
}

// Item is one product. Every platform turns down one that has no Image, and takes the rest.
type Item struct {
	ID, Title, Description, Brand, Category string
	Link, Image                             string
	Price                                   money.Money
	SoldOut                                 bool
}

// Google's limits, which serve for every platform.
const (
	maxTitle       = 150
	maxDescription = 5000
	maxBrand       = 70
)

type field struct{ name, value string }

func (f Feed) fields(platform Platform, item Item) []field {
	id := "id"
	availability := "in stock"
	brand := cmp.Or(item.Brand, f.Shop)
	if item.SoldOut {
		availability = "out of stock"
	}
	switch platform {
	case TikTok:
		id = "sku_id"
	case Google:
		availability = strings.ReplaceAll(availability, " ", "_")
		brand = item.Brand
	}
	text := func(text string, limit int) string { return lang.Clip(lang.OneLine(text), limit-1) }
	fields := []field{
		{id, item.ID},
		{"title", text(item.Title, maxTitle)},
		{"description", text(cmp.Or(item.Description, item.Title), maxDescription)},
		{"availability", availability},
		{"condition", "new"},
		{"price", item.Price.Amount.String() + " " + item.Price.Currency},
		{"link", item.Link},
		{"image_link", strings.ReplaceAll(item.Image, ",", "%2C")}, // Pinterest splits at a comma.
		{"brand", text(brand, maxBrand)},
		{"product_type", item.Category},
	}
	if platform == Google && brand == "" { // Nor has it a barcode or a part number.
		fields = append(fields, field{"identifier_exists", "no"})
	}
	return fields
}

// Bytes is the file for a platform.
func (f Feed) Bytes(platform Platform) []byte {
	var rows [][]field
	for _, item := range f.Items {
		rows = append(rows, f.fields(platform, item))
	}
	if platform == Google {
		return f.rss(rows)
	}
	var out bytes.Buffer
	table := csv.NewWriter(&out)
	line := func(row []field, cell func(field) string) {
		cells := make([]string, len(row))
		for i, field := range row {
			cells[i] = cell(field)
		}
		_ = table.Write(cells) // A buffer takes everything.
	}
	line(f.fields(platform, Item{}), func(f field) string { return f.name })
	for _, row := range rows {
		line(row, func(f field) string { return inert(f.value) })
	}
	table.Flush()
	return out.Bytes()
}

// inert keeps a spreadsheet from reading a cell as a formula. The usual
// apostrophe would be printed in the advertisement; a space is not seen.
func inert(cell string) string {
	if cell != "" && strings.ContainsRune("=+-@", rune(cell[0])) {
		return " " + cell
	}
	return cell
}

func (f Feed) rss(rows [][]field) []byte {
	out := bytes.NewBufferString(xml.Header + `<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0">` +
		"\n<channel>\n")
	elements := func(prefix string, fields ...field) {
		for _, field := range fields {
			if field.value != "" {
				out.WriteString("  <" + prefix + field.name + ">")
				_ = xml.EscapeText(out, []byte(field.value)) // A buffer takes everything.
				out.WriteString("</" + prefix + field.name + ">\n")
			}
		}
	}
	title := cmp.Or(f.Shop, "Products") // RSS requires one.
	elements("", field{"title", title}, field{"link", f.Link}, field{"description", title})
	for _, row := range rows {
		out.WriteString("<item>\n")
		elements("g:", row...)
		out.WriteString("</item>\n")
	}
	out.WriteString("</channel>\n</rss>\n")
	return out.Bytes()
}
