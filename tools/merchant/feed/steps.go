package feed

import "tilopay-mcp/internal/base/lang"

// Steps tells a merchant how to connect the platform's feed.
func (p Platform) Steps() []lang.Text {
	review := lang.T("Read the platform's report on the feed: it names each product that it turned down, and why.",
		"Lea el informe de la plataforma sobre el archivo: indica cada producto que rechazó y por qué.")
	give := lang.T("Upload the file, or give the feed's address so that it is fetched every day.",
		"Suba el archivo, o indique su dirección para que se consulte cada día.")
	switch p {
	case Meta:
		return []lang.Text{
			lang.T("In Meta's Commerce Manager, open or create a catalog of products.",
				"En el Administrador de ventas de Meta, abra o cree un catálogo de productos."),
			lang.T("Under its data sources, add items from a data file.",
				"En sus orígenes de datos, agregue artículos desde un archivo de datos."),
			give, review,
		}
	case Google:
		return []lang.Text{
			lang.T("In Google Merchant Center, verify and claim the store's domain.",
				"En Google Merchant Center, verifique y reclame el dominio de la tienda."),
			lang.T("Set up shipping and returns, then add products from a file.",
				"Configure los envíos y las devoluciones, y agregue productos desde un archivo."),
			give, review,
		}
	case TikTok:
		return []lang.Text{
			lang.T("In TikTok Ads Manager, create a catalog in the feed's currency. "+
				"Not every account or country has catalogs.",
				"En TikTok Ads Manager, cree un catálogo en la moneda del archivo. "+
					"No todas las cuentas ni todos los países tienen catálogos."),
			lang.T("Add products to it from a file or a data feed.",
				"Agréguele productos desde un archivo o una fuente de datos."),
			give, review,
		}
	}
	return []lang.Text{
		lang.T("In a Pinterest business account, claim the store's website. It must show shipping, "+
			"returns and contact details.",
			"En una cuenta de empresa de Pinterest, conecte el sitio de la tienda. Debe mostrar envíos, "+
				"devoluciones y datos de contacto."),
		lang.T("Under Catalogs, which not every country has, add a data source.",
			"En Catálogos, que no está en todos los países, agregue una fuente de datos."),
		give, review,
	}
}
