package cli

import (
	"maps"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/cli/importer"
)

// showImport tells a person, in their language, what an import did or would do. A program gets the result as it is.
func (a *app) showImport(result importResult) error {
	if !a.showsPerson() {
		return a.print(result)
	}
	isPreview := result.Status == "dry_run"
	if isPreview {
		a.tellReading(result.Report)
	}
	for _, note := range result.notes {
		a.Paragraph("- ", note.In(a.Language))
	}
	counts := lang.T("%d new, %d updated, %d already there, %d skipped",
		"nuevos: %d; actualizados: %d; ya estaban: %d; omitidos: %d",
		result.Added, result.Updated, result.Unchanged, result.Skipped)
	if isPreview {
		a.Tell("\nNothing has changed yet. In the commerce %s it would give: %s.",
			"\nAún no ha cambiado nada. En el comercio %s quedaría así: %s.", result.Commerce, counts)
		return nil
	}
	a.Tell("Imported into the commerce %s: %s.", "Se importó en el comercio %s: %s.", result.Commerce, counts)
	if result.Failures != nil {
		a.Tell("Rows that could not be imported: %d. Import the same file again: it adds only what is left.",
			"Filas que no se pudieron importar: %d. Importe el mismo archivo de nuevo: solo agrega lo que falta.",
			result.Left)
	}
	for _, failure := range result.Failures {
		a.Paragraph("  ", a.Text("Detail: %s", "Detalle técnico: %s", failure))
	}
	return nil
}

// tellReading shows how the file was understood, so that a wrong column is seen before it is imported.
func (a *app) tellReading(report importer.Report) {
	if report.Sheet != "" {
		a.Tell("Sheet: %s", "Hoja: %s", lang.Quote(report.Sheet))
	}
	a.Tell("Rows: %d. Columns that are read:", "Filas: %d. Columnas que se leen:", report.Rows)
	for _, column := range slices.Sorted(maps.Keys(report.Columns)) {
		a.Say("  %s → %s", lang.Quote(report.Columns[column]), importer.ColumnName(column).In(a.Language))
	}
	if len(report.Ignored) > 0 {
		a.Tell("Columns that are not read: %s", "Columnas que no se leen: %s", quoteEach(report.Ignored, ", "))
	}
	if len(report.Sample) > 0 {
		a.Tell("The first rows, as they were read:", "Las primeras filas, tal como se leyeron:")
	}
	for _, sample := range report.Sample {
		a.Say("  %s", quoteEach(sample.Cells(a.Language), "  "))
	}
}

// quoteEach leaves out what is empty.
func quoteEach(texts []string, separator string) string {
	var quoted []string
	for _, text := range texts {
		if text != "" {
			quoted = append(quoted, lang.Quote(text))
		}
	}
	return strings.Join(quoted, separator)
}
