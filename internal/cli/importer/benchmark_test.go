package importer_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tilopay-mcp/internal/test/harness"
)

func people(count int) string {
	var list strings.Builder
	list.WriteString("name,phone,email\n")
	for i := range count {
		fmt.Fprintf(&list, "Ana Mora %d,%d,ana%d@example.com\n", i, 87_000_000+i, i)
	}
	return list.String()
}

// BenchmarkImport reports the program's CPU time for each row, which a busy machine changes least.
func BenchmarkImport(b *testing.B) {
	for _, c := range []struct {
		name, kind string
		list       func(int) string
		rows       int
		again      bool
	}{
		{"contacts", "contacts", people, 10_000, false},
		{"contacts", "contacts", people, 100_000, false},
		{"again", "contacts", people, 10_000, true},
		{"again", "contacts", people, 100_000, true},
		{"namesakes", "contacts", namesakes, 10_000, false},
		{"namesakes", "contacts", namesakes, 100_000, false},
		{"products", "products", manyProducts, 200, false},
		{"products", "products", manyProducts, 2000, false},
	} {
		b.Run(fmt.Sprint(c.name, "/", c.rows), func(b *testing.B) {
			var cpu time.Duration
			for b.Loop() {
				w := empty(b)
				path := file(w, c.list(c.rows))
				if c.again {
					w.Run("import", c.kind, path).Succeeds()
				}
				command := w.Command("import", c.kind, path)
				w.Check(command.Run())
				cpu += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
				harness.Equal(b, "rows stored", w.SQL("SELECT count(*) FROM "+c.kind), fmt.Sprint(c.rows))
			}
			b.ReportMetric(float64(cpu.Microseconds())/float64(b.N*c.rows), "cpu-µs/row")
		})
	}
}
