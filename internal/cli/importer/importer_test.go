package importer_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

func empty(t testing.TB) *harness.World {
	return harness.New(t, harness.Options{Tilopay: sandbox.Options{Empty: true}})
}

func file(w *harness.World, content string) string {
	path := filepath.Join(w.T.TempDir(), "list.csv")
	w.Check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func load(w *harness.World, kind, content string, flags ...string) harness.Result {
	w.T.Helper()
	return w.Run(append([]string{"import", kind, file(w, content)}, flags...)...).JSON()
}

func TestContactsAsMerchantsSaveThem(t *testing.T) {
	t.Parallel()
	w := empty(t)
	const list = "\ufeffClientes de marzo;;;\r\n;;;\r\nNOMBRE;Apellidos;Teléfono (casa);Celular;Correo electrónico;Saldo\r\n" +
		"José;Núñez;2222-3333;8888-7777;JOSE@example.com;5\r\n\r\nAna;Mora;2222 4444;N/A;;\r\nImpreso el lunes;;;\r\n"
	before := w.Snapshot()
	load(w, "contacts", list, "--dry-run").Is("status", "dry_run", "added", "2", "skipped", "1", "sample.0.name", "José Núñez", "ignored_columns.0", "Saldo")
	harness.Equal(t, "the dry run changed nothing", w.Snapshot(), before)
	load(w, "contacts", list).Done().Is("added", "2").Has("line 7: skipped")
	const want = "Ana Mora +50622224444\nJosé Núñez +50688887777 jose@example.com"
	harness.Equal(t, "contacts", w.SQL("SELECT name, phone, email FROM contacts ORDER BY name"), want)

	load(w, "contacts", list).Done().Is("added", "0", "unchanged", "2")
	for _, again := range []string{"sep=\t\rphone\tname\r=\"88887777\"\tjose nunez\r", "name, phone\n\"José Núñez\", '+50688887777\nname, phone\n"} {
		load(w, "contacts", again).Done().Is("added", "0", "rows", "1", "unchanged", "1")
	}
	latin := "nombre,celular\nJos\xe9 N\xfa\xf1ez,88887777\n"
	load(w, "contacts", latin).Fails("invalid_arguments", "line 2", "--encoding windows-1252")
	load(w, "contacts", latin, "--encoding", "windows-1252").Done().Is("unchanged", "1")
	harness.Equal(t, "contacts", w.SQL("SELECT name, phone, email FROM contacts ORDER BY name"), want)
}

func TestOneBadRowStopsEverything(t *testing.T) {
	t.Parallel()
	w := empty(t)
	before := w.Snapshot()
	for _, c := range []struct {
		kind, content string
		want          []string
	}{
		{"contacts", "name,phone\nAna,88887777\n\n\"Luis\nMora\",88885555\n4111 1111 1111 1111,88886666\n", []string{"line 6: the name holds what looks like a full card"}},
		{"contacts", "name,phone\n\"Ana,88887777\nLuis,88886666\n", []string{"line 2: a quotation mark is not closed"}},
		{"contacts", "Ana,88887777\n", []string{"no header", `"nombre"`}},
		{"contacts", "name,cedula\nAna,1\n", []string{"a column for a phone"}},
		{"contacts", "name,phone\n", []string{"no rows"}},
		{"contacts", "", []string{"empty"}},
		{"contacts", "PK\x03\x04 broken", []string{"not an .xlsx"}},
		{"products", "name;price\nA;10\nB;1.234\n", []string{`line 3: the price "1.234" is ambiguous`, "1234", "--decimal comma"}},
		{"products", "name,price\nA,10\nB,12,50\n", []string{"line 3: it has 3 values"}},
		{"products", "name,price\nA,10\na,11\nC,5 mil\n", []string{"line 3", "on line 2 too", `line 4: the price "5 mil"`}},
		{"products", "name,price,currency\nA,$10,CRC\nB,10,pesos\n", []string{"line 2", "both CRC and $", `line 3: the currency "pesos"`}},
		{"products", "name,price,currency\nA,10,USD\nB,10,\n", []string{`line 3: the price "10" names no currency`, "--currency"}},
		{"products", "name,Precio USD,Precio CRC\nA,1,500\n", []string{"could each be the price"}},
		{"products", "nombre,Precio (costo),Precio de venta\nA,1000,2500\n", []string{`"Precio de venta", "Precio (costo)" could each be the price`}},
		{"products", "nombre,Precio,Precio con IVA\nA,1000,1130\n", []string{"could each be the price"}},
		{"products", "name,price,details\nA,10,4111111111111111\n", []string{"line 2: the description holds what looks like a full card"}},
	} {
		load(w, c.kind, c.content).Fails("invalid_arguments", c.want...)
	}
	w.Run("import", "contacts", "missing.csv").Exits(1, "missing.csv")
	harness.Equal(t, "nothing changed", w.Snapshot(), before)
}

func TestImportNeedsTheScopeAndKeepsToItsCommerce(t *testing.T) {
	t.Parallel()
	w := empty(t)
	w.AddCommerce("other")
	w.Run("operators", "add", "clerk", "--scopes", "read").Succeeds()
	const list = "name,email\nAna,ana@example.com\n"
	load(w, "contacts", list, "--operator", "clerk").Fails("forbidden")
	load(w, "contacts", list, "--commerce", "other").Done().Is("commerce", "other")
	harness.Equal(t, "commerces", w.SQL("SELECT commerce FROM contacts"), "other")
	w.Run("audit", "show").Succeeds("import:contacts")
}

func TestCards(t *testing.T) {
	t.Parallel()
	w := empty(t)
	// The tokens are marked, so the World checks that they are in no output and no file.
	const list = "Correo;Token;Nombre;Últimos 4\nAna@example.com;MARKED-one;Ana Mora;42\nluis@example.com;MARKED-two;;**** 4242\n"
	load(w, "cards", list, "--dry-run").Is("added", "2", "sample.0.last4", "0042", "sample.1.last4", "4242")
	load(w, "cards", list).Done().Is("added", "2")
	load(w, "cards", list).Done().Is("added", "0", "unchanged", "2")
	for content, want := range map[string]string{
		"email,token\neva@example.com,MARKED-new\neva@example.com,4111 1111 1111 1111\n": "line 3: the value in column 2 holds what looks like a full card number",
		"email,token,notes\neva@example.com,MARKED-new,4111111111111111\n":               "line 2: the value in column 3 holds what looks like a full card number",
		"email,token\neva@example.com,4111111111111110\n":                                "line 2: the token looks like a full card number",
		"email,card number\neva@example.com,4111111111111111\n":                          "never by a full card number",
		"email,token\neva@example.com,4.11111E+15\n":                                     "rounded number",
		"email,tarjeta\neva@example.com,****4242\n":                                      "is not its token",
		"email,token\nMARKED-swapped,eva@example.com\n":                                  "line 2: the email must be",
		"email,token\neva@example.com,MARKED-one\n":                                      `belongs to "ana@example.com"`,
	} {
		load(w, "cards", content).Fails("invalid_arguments", want)
	}
	c := w.Connect()
	c.Call("tilopay_list_saved_cards", nil).Is("total", "2")
	c.Do("tilopay_charge_saved_card", harness.Args{"email": "ana@example.com", "amount": "5", "currency": "USD"}).Done()
	w.AssertNowhere("411111111111111", "4111 1111")
}

const selectProducts = "SELECT name, currency, amount FROM products p JOIN links l ON l.id = link_id ORDER BY name"

func TestProducts(t *testing.T) {
	t.Parallel()
	w := empty(t)
	const list = "Inventario\n\nDescripción;Precio en colones\nCafé;4.500,50\nMonitor 24\" curvo;₡125.000\nTotal;129.500,50\n"
	load(w, "products", list, "--decimal", "comma").Done().Is("added", "2", "skipped", "1")
	load(w, "products", list, "--decimal", "comma").Done().Is("added", "0", "unchanged", "2")
	load(w, "products", "name,price\ncafe,5000\nCap,$9.99\nMug,7\n", "--currency", "usd").Done().Is("added", "2").Has("exists at CRC 4500.50")
	harness.Equal(t, "products", w.SQL(selectProducts), "Café CRC 450050\nCap USD 999\nMonitor 24\" curvo CRC 12500000\nMug USD 700")
	harness.Equal(t, "links made", w.Tilopay.Calls("createLinkPayment"), 4)
}

func TestNoRowOrNameIsLostQuietly(t *testing.T) {
	t.Parallel()
	w := empty(t)
	load(w, "products", "nombre,precio,valor\n# útiles\n# 2 Lápiz,300,9000\n", "--dry-run").Is("rows", "1", "sample.0.name", "# 2 Lápiz", "sample.0.amount", "300.00")
	load(w, "contacts", "Primer nombre,Apellido paterno,Apellido materno,Celular\nAna,Mora,Solís,88887777\n", "--dry-run").Is("sample.0.name", "Ana Mora Solís")
}

func TestCurrencyFormatsOfAWorkbook(t *testing.T) {
	t.Parallel()
	w := empty(t)
	for format, currency := range map[string]string{
		`_-[$₡-140A]* #,##0.00_-;\-[$₡-140A]* #,##0.00_-;_-[$₡-140A]* "-"??_-;_-@_-`: "CRC",
		`_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`:                 "USD",
		`_-* #,##0.00_-;\-* #,##0.00_-;_-* "-"??_-;_-@_-`:                            "CRC",
		`"₡"#,##0_);[Red]\("₡"#,##0\)`:                                               "CRC",
		`[$B/.-180A]\ #,##0.00`:                                                      "PAB",
		`[$Q-100A]#,##0.00`:                                                          "GTQ",
		`#,##0.00\ [$USD]`:                                                           "USD",
	} {
		book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "list.xlsx")
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		w.Check(errors.Join(err, book.SetSheetRow("Sheet1", "A1", &[]any{"Producto", "Precio"}), book.SetSheetRow("Sheet1", "A2", &[]any{format, 4500.5}),
			book.SetCellStyle("Sheet1", "B2", "B2", style), book.SaveAs(path)))
		w.Run("import", "products", path, "--dry-run").JSON().Is("sample.0.amount", "4500.50", "sample.0.currency", currency)
	}
}

func TestWorkbook(t *testing.T) {
	t.Parallel()
	w := empty(t)
	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "list.xlsx")
	w.Check(book.SetCellValue("Sheet1", "A1", "Notas"))
	put := func(sheet string, row int, name string, price any, format string) {
		_, err := book.NewSheet(sheet)
		w.Check(err)
		w.Check(book.SetSheetRow(sheet, "B3", &[]any{"Producto", "Precio"}))
		w.Check(book.SetSheetRow(sheet, fmt.Sprint("B", row), &[]any{name, price}))
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		w.Check(err)
		w.Check(book.SetCellStyle(sheet, fmt.Sprint("C", row), fmt.Sprint("C", row), style))
	}
	run := func(flags ...string) harness.Result {
		w.Check(book.SaveAs(path))
		var err error
		book, err = excelize.OpenFile(path)
		w.Check(err)
		return w.Run(append([]string{"import", "products", path}, flags...)...).JSON()
	}
	put("Lista", 4, "A", 25000, "#,##0")
	put("Lista", 5, "B", 19.990000000000002, `"$"#,##0`)
	put("Lista", 7, "C", 4500.5, `[$₡-140A]#,##0.00`)
	put("Lista", 8, "D", "12,50", "@")
	put("Lista", 9, "E", 7, `_-[$$-409]* #,##0.00_ ;_-[$$-409]* \-#,##0.00\ ;_-[$$-409]* "-"??_ ;_-@_ `)
	put("Lista", 10, "F", 8.5, `#,##0.00\ [$USD]`)
	run("--currency", "CRC").Done().Is("sheet", "Lista")
	harness.Equal(t, "products", w.SQL(selectProducts), "A CRC 2500000\nB USD 1999\nC CRC 450050\nD CRC 1250\nE USD 700\nF USD 850")

	put("Otra", 4, "G", 46154, "d-mmm")
	put("Otra", 5, "H", 1.234, "0.00")
	run().Fails("invalid_arguments", "--sheet")
	run("--sheet", "otra").Fails("invalid_arguments", "line 4", "not a price", "line 5", "more than two decimals")
}

func manyProducts(count int) string {
	var list strings.Builder
	list.WriteString("name,price\n")
	for i := range count {
		fmt.Fprintf(&list, "Product %d,%d\n", i, 100+i)
	}
	return list.String()
}

func TestInterruptedProductImportResumes(t *testing.T) {
	t.Parallel()
	for _, point := range []gate.Point{gate.Committed, gate.Sent, gate.Recorded} {
		t.Run(string(point), func(t *testing.T) {
			t.Parallel()
			w := empty(t)
			doomed := w.Command("import", "products", file(w, manyProducts(45)))
			doomed.Env = append(doomed.Env, "KILL_AT="+string(point))
			if doomed.Run() == nil {
				t.Fatal("the import was not killed")
			}
			load(w, "products", manyProducts(45)).Done()
			harness.Equal(t, "products, names", w.SQL("SELECT count(*), count(DISTINCT name) FROM products"), "45 45")
			w.Run("audit", "verify").Succeeds()
		})
	}
}

func TestProductImportResumesAfterTilopayFails(t *testing.T) {
	t.Parallel()
	w := empty(t)
	w.Tilopay.Inject(sandbox.Fault{Endpoint: "createLinkPayment", Status: 503, Skip: true, Times: -1})
	w.Run("import", "products", file(w, manyProducts(45))).Exits(1).JSON().Is("status", "failed", "added", "0", "not_imported", "45")
	if sent := w.Tilopay.Calls("createLinkPayment"); sent == 0 || sent >= 20 {
		t.Errorf("%d requests before giving up, want it to stop within the first part of 20", sent)
	}
	w.Tilopay.Heal()
	w.Tilopay.Inject(sandbox.Fault{Endpoint: "createLinkPayment", Drop: true, Times: 2})
	load(w, "products", manyProducts(45)).Is("status", "partial", "added", "43", "not_imported", "2").Has("line ")
	load(w, "products", manyProducts(45)).Done().Is("added", "2", "unchanged", "43")
	harness.Equal(t, "products", w.SQL("SELECT count(*) FROM products"), "45")
}
