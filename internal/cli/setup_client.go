package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/cli/aiclient"
)

// connectClient asks which client to use, and installs there. It returns the program that the client will run, if any.
func (d dialogue) connectClient(ctx context.Context) (program string, err error) {
	machine, err := aiclient.ThisMachine()
	if err != nil {
		return "", err
	}
	all := machine.Clients()
	var options []lang.Text
	for _, client := range all {
		options = append(options, lang.Plain(client.Title))
		if client.Present() {
			options[len(options)-1] = lang.T("%s (found on this computer)", "%s (está en esta computadora)", client.Title)
		}
	}
	usual := slices.IndexFunc(all, aiclient.Client.Present)
	if usual < 0 {
		usual = len(all)
	}
	d.tell("Which assistant do you use?", "¿Cuál asistente usa?")
	chosen, err := d.choose(ctx, usual, append(options, lang.T("None for now", "Ninguno por ahora"))...)
	if err != nil {
		return "", err
	}
	if chosen == len(all) {
		d.tell("When you have one, run `%s`.", "Cuando tenga uno, ejecute `%s`.", strings.Join(append([]string{"tilopay-mcp", "install"}, d.serveArgs()[1:]...), " "))
		return "", nil
	}
	old, err := all[chosen].Entry(d.entryName())
	if err != nil {
		return "", errors.New(d.text("The configuration of %s cannot be read, so it was left as it is. Repair it or move it aside.\nDetail: %s",
			"No se puede leer la configuración de %s, así que quedó como estaba. Repárela o muévala a otro lugar.\nDetalle técnico: %s", all[chosen].Title, err.Error()))
	}
	// An entry that was limited on purpose must not lose its limits to a press of Enter.
	if old != nil && !slices.Equal(old.Flags(), d.serveArgs()[1:]) {
		d.tell("%s already runs tilopay-mcp with other options: `%s`.", "%s ya ejecuta tilopay-mcp con otras opciones: `%s`.", all[chosen].Title, strings.Join(old.Args, " "))
		if replace, err := d.yes(ctx, "Replace them?", "¿Reemplazarlas?"); !replace {
			return "", err
		}
	}
	if program, err = d.install(machine, all[chosen]); err != nil {
		return "", err
	}
	return program, d.retireSandbox(ctx, all[chosen])
}

// retireSandbox offers to remove the practice entry, whose tools have the same names as the real ones.
func (d dialogue) retireSandbox(ctx context.Context, client aiclient.Client) error {
	if practice, err := client.Entry(aiclient.SandboxName); practice == nil || d.sandbox {
		return err
	}
	d.tell("%s also has the pretend gym, and could answer with its sales instead of yours.",
		"%s también tiene el gimnasio de ejemplo, y podría responder con esas ventas en vez de las suyas.", client.Title)
	chosen, err := d.choose(ctx, 0, lang.T("Remove the pretend gym", "Quitar el gimnasio de ejemplo"), lang.T("Keep both", "Conservar los dos"))
	if err != nil || chosen == 1 {
		return err
	}
	return client.Remove(aiclient.SandboxName, d.Now())
}
