package importer_test

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"tilopay-mcp/internal/test/harness"
)

func TestARowWithAStrayCommaIsSkippedUnlessItLeavesDoubt(t *testing.T) {
	t.Parallel()
	w := empty(t)
	load(w, "products", "Producto,Precio\nA,10\nCamisa, talla 8,4500\n").
		Done().Is("rows", "2", "added", "1", "skipped", "1").Has("line 3: skipped, since it has 3 values")
	harness.Equal(t, "products", w.SQL(selectProducts), "A CRC 1000")
	load(w, "contacts", "Nombre,Cel\nMora, Ana,87001101\nEva,87001102\n").Done().Is("skipped", "1")
	harness.Equal(t, "contacts", w.SQL(storedContacts), "Eva|+50687001102|")

	for _, content := range []string{
		"Producto,Precio\nB,1\nC, azul,4,500\n",
		"Producto,Precio\nB,1\nC,₡1.200,50\n",
		"Producto,Precio,Notas\nB,1,\nC,12,50,\n",
		"Producto,Precio\nB,1\nC,2,x\nD,3,y\n",
		"Producto,Talla,Precio\nB,S,1\nC, azul,S,2\n,M,3\n",
		"Producto,Precio\nB,1\nC, azul,2\nTotal ropa,3\n",
	} {
		load(w, "products", content).Fails("invalid_arguments", "line 3: it has")
	}
	load(w, "cards", "email,token\na@example.com,tok-aaaaaaaa\nb@example.com,x,4111111111111111\n").
		Fails("invalid_arguments", "column 3")
}

func TestAUnitJoinsTheNameOrIsNamed(t *testing.T) {
	t.Parallel()
	w := empty(t)
	load(w, "products", "Producto,U/M,Precio\nHuevos,docena,18\nHuevos,Unidad,2\nQueso por kg,Kg,40\nSal,,1\n").Done()
	load(w, "products", "Producto,Medida,Precio\nTomate,kg,12\nCamisa,L,90\n").Done()
	harness.Equal(t, "products", w.SQL(selectProducts), "Camisa CRC 9000\nHuevos CRC 200\nHuevos (docena) CRC 1800\n"+
		"Queso por kg CRC 4000\nSal CRC 100\nTomate (kg) CRC 1200")

	const untitled = "Producto,Venta en,Precio\nPapa,kg,9\n"
	load(w, "products", "Producto,Empaque,Precio\nPapa,kg,9\n").Fails("invalid_arguments", "Empaque", "--column unit=")
	load(w, "products", untitled, "--column", "unit=Venta en", "--dry-run").Has("Papa (kg)")
	load(w, "products", "Producto,Unidad,Precio\nPapa,12,9\n").Fails("invalid_arguments", "unit=none")
}

func TestASalesEndMayBeADateCell(t *testing.T) {
	t.Parallel()
	w := empty(t)
	for _, from1904 := range []bool{false, true} {
		book := excelize.NewFile()
		path := filepath.Join(t.TempDir(), "list.xlsx")
		w.Check(errors.Join(
			book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}),
			book.SetSheetRow("Sheet1", "A1", &[]any{"Producto", "Precio", "Precio oferta", "Oferta hasta"}),
			book.SetSheetRow("Sheet1", "A2", &[]any{"A", 45, 40, time.Date(2020, 3, 4, 0, 0, 0, 0, time.UTC)}),
			book.SetSheetRow("Sheet1", "A3", &[]any{"B", 45, 40, time.Date(2090, 3, 4, 23, 59, 0, 0, time.UTC)}),
			book.SaveAs(path)))
		w.Run("import", "products", path, "--dry-run").JSON().
			Is("sample.0.amount", "45.00", "sample.1.amount", "40.00").Has("ends on 2090-03-04")
	}
}
