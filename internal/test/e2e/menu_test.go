package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
)

func TestMenuDoesAnOwnersChoresInSpanish(t *testing.T) {
	w := shop(t)
	w.Run("config", "set", "language", "es").Succeeds()
	w.Tilopay.Inject(sandbox.Fault{Endpoint: "processModification", Skip: true})
	c := w.Connect()
	c.Do(modify, refund).Is("status", "outcome_unknown")
	list := filepath.Join(t.TempDir(), "mis clientes.csv")
	w.Check(os.WriteFile(list, []byte("nombre,correo\nRita Solano,rita@example.com\n"), 0o600))
	const back, passphrase = "Enter vuelve al menú", "cuatro palabras sin relación"

	s := startOnTerminal(w)
	// Enter is never taken for an answer about money.
	s.converse(w, "5) Resolver resultados", "5", "INV-77…Monto en duda…15.00…Todavía no lo sé", "", back, "")
	c.Call(modify, refund).Is("status", "outcome_unknown")
	s.converse(w, "Salir", "5", "No está", "3", "Registrado…"+back, "")
	s.converse(w, "Salir", "6", "Contactos", "", "Arrastre", `"`+list+`"`, "¿Importarlo?", "s", "Importado…"+back, "")
	s.converse(w, "Salir", "7", "Guardarlo como", "", "Frase secreta", passphrase, "Otra vez", passphrase)
	s.converse(w, "Guardado en…"+back, "", "Salir", "9", "No se encontró ningún problema…"+back, "", "Salir", "")
	s.ends(w, "")

	c.Do(modify, refund).Done()
	refunded(w, "15.00")
	harness.Equal(t, "contacts", w.SQL("SELECT count(*) FROM contacts WHERE email = 'rita@example.com'"), "1")
	backups, _ := filepath.Glob(filepath.Join(w.Home, "exports", "*.age"))
	harness.Equal(t, "backups", len(backups), 1)

	moved := harness.New(t, harness.Options{NoLogin: true})
	s = startOnTerminal(moved)
	s.converse(moved, "2) Restore a backup", "2", "Drag the file", backups[0], "Passphrase", passphrase)
	s.converse(moved, "Se restauró…returns to the menu", "", "qué desea hacer", "")
	s.ends(moved, "")
}
