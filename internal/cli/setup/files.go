package setup

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"tilopay-mcp/internal/base/lang"
)

const exportsKey = "exports_folder"

// files points the exports at a folder that the owner can find, since the program's own is hidden.
func (w *Wizard) files(ctx context.Context) error {
	rules, err := w.Settings(ctx, w.Commerce)
	if err != nil {
		return err
	}
	stored := rules.Values[exportsKey]
	usual := stored
	if !filepath.IsAbs(stored) { // It is unset, or came from another system in a backup.
		usual = w.visibleFolder("Tilopay")
	}
	w.Tell("Spreadsheets, charts, QR codes and store pages are saved in a folder of yours.",
		"Las hojas de cálculo, los gráficos, los códigos QR y las tiendas se guardan en una carpeta suya.")
	for {
		folder, err := w.Path(ctx, lang.T("Folder", "Carpeta"), usual)
		if err != nil {
			return err
		}
		if err := os.MkdirAll(folder, 0o700); err != nil {
			w.Tell("That folder cannot be made. Name another.", "No se puede crear esa carpeta. Indique otra.")
			w.Detail(err)
			continue
		}
		if folder == stored {
			return nil
		}
		return w.SetSetting(ctx, "", exportsKey, folder)
	}
}

// practiceFiles gives the sandbox a folder apart, so that pretend figures never reach an accountant.
func (w *Wizard) practiceFiles(ctx context.Context) error {
	rules, err := w.Settings(ctx, "")
	if err != nil {
		return err
	}
	folder := cmp.Or(rules.Values[exportsKey], w.visibleFolder("Tilopay sandbox"))
	w.Tell("Files are saved in %s.", "Los archivos se guardan en %s.", folder)
	return w.SetSetting(ctx, "", exportsKey, folder)
}

// visibleFolder names a folder among the user's documents or, without those, in their home.
func (w *Wizard) visibleFolder(name string) string {
	user := w.Entry.Machine.Home
	for _, documents := range []string{"Documents", "Documentos"} {
		if _, err := os.Stat(filepath.Join(user, documents)); err == nil {
			return filepath.Join(user, documents, name)
		}
	}
	return filepath.Join(user, name)
}
