package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/cli/console"
)

// fileArgument returns a command's file. A person who named none is asked, since no message can name it for them.
func (a *app) fileArgument(cmd *cobra.Command, args []string) (string, error) {
	if len(args) > 0 {
		return args[0], nil
	}
	if !a.Attended() {
		return "", fmt.Errorf("name the file. For example:\n%s", cmd.Example)
	}
	label := lang.T("Drag the file here, or type its path", "Arrastre el archivo aquí, o escriba su ruta")
	path, err := a.Path(cmd.Context(), label, "")
	if err != nil {
		return "", err
	}
	if path == "" {
		return "", console.ErrNoAnswer
	}
	return path, nil
}
