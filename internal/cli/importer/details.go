package importer

import (
	"cmp"
	"strings"

	"tilopay-mcp/internal/base/addr"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/tools"
)

func (e *entry) description() string {
	text := e.inherited("description")
	if e.im.table.Has("parent") { // WooCommerce writes a line break as \n.
		text = strings.ReplaceAll(text, `\n`, "\n")
	}
	text = plainText(text)
	if text == e.name {
		return ""
	}
	return text
}

var (
	// firstListed is a list's first item, in which a comma is written \,.
	firstListed = lang.Pattern(`^(\\,|[^,])*`)
	// internalID is what Square puts after a category's name.
	internalID = lang.Pattern(`\s*\([A-Z0-9]{24}\)$`)
)

// category is the first one listed, without the wider ones that lead to it.
func (e *entry) category() string {
	path := e.inherited("category")
	if path == "" {
		path = firstListed().FindString(e.inherited("categories"))
		path = strings.ReplaceAll(path, `\,`, ",")
	}
	name := plainLine(path[strings.LastIndex(path, ">")+1:])
	if known().Words.NoCategory.has(name) {
		return ""
	}
	return internalID().ReplaceAllString(name, "")
}

// nextAddress starts the second image of a list. An address may have commas of its own.
var nextAddress = lang.Pattern(`\s*[,;|\s]\s*https?://`)

// image is the first one listed. One that cannot be linked is left out, with a note.
func (e *entry) image(env *tools.Env) string {
	images := e.inherited("image")
	if e.text("handle") != "" && e.parent != nil { // Later rows list the gallery, which need not show their variant.
		images = e.parent.text("image")
	}
	address := nextAddress().Split(cmp.Or(e.text("variant image"), images), 2)[0]
	if address == "" {
		return ""
	}
	parsed, err := addr.SecureURL(address)
	if err != nil {
		e.remark("imported without an image, since %s %v",
			"se importa sin imagen, porque %s %v",
			e.describe("image", address), worded(err, "no es una dirección https"))
		return ""
	}
	if tools.CheckAllowedURL(address, env.Settings) != nil {
		e.im.summarise("images on %s are left out, since that host is not in the setting allowed_hosts. "+
			"Add it before importing, or add it and set each image with tilopay_catalog_update_item",
			"se omiten las imágenes de %s, porque ese sitio no está en el ajuste allowed_hosts. Agréguelo "+
				"antes de importar, o agréguelo y pida a su asistente que ponga cada imagen",
			lang.Quote(parsed.Hostname()))
		return ""
	}
	return address
}
