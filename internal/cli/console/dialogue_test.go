package console

import "testing"

func TestDraggedPaths(t *testing.T) {
	for _, c := range []struct{ goos, dragged, want string }{
		{"windows", `"C:\Mis documentos\a.csv"`, `C:\Mis documentos\a.csv`},
		{"windows", `C:\datos\a.csv`, `C:\datos\a.csv`},
		{"darwin", `/Users/ana/Mis\ clientes\ \(2\).csv`, `/Users/ana/Mis clientes (2).csv`},
		{"linux", `'/home/ana/O'\''Neil 2.csv'`, `/home/ana/O'Neil 2.csv`},
		{"linux", `'`, `'`},
	} {
		if got := unquote(c.goos, c.dragged); got != c.want {
			t.Errorf("%s on %s gave %s, want %s", c.dragged, c.goos, got, c.want)
		}
	}
}
