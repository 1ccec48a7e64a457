package setup

import (
	"context"
	"errors"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/cli/aiclient"
)

// Connect asks which assistant the merchant uses, and installs the entry there.
func (in *Installer) Connect(ctx context.Context) error {
	client, chosen, err := in.chooseClient(ctx)
	if !chosen {
		return err
	}
	if client.ID == aiclient.ClaudeDesktop && aiclient.InBundle(in.Entry.Program) && !in.Entry.Sandbox {
		in.Tell("Claude Desktop already has this program, as an extension.",
			"Claude Desktop ya tiene este programa, como una extensión.")
		return nil
	}
	if replace, err := in.mayReplace(ctx, client); !replace {
		return err
	}
	// Every question comes before the writes, which need the assistant to stay closed.
	retire, err := in.mayRetireSandbox(ctx, client)
	if err != nil {
		return err
	}
	done, err := in.Install(ctx, client)
	if err != nil {
		return err
	}
	if retire {
		if err := in.awaitQuit(ctx, client); err != nil {
			return err
		}
		if err := client.Remove(aiclient.SandboxName, in.Entry.Now()); err != nil {
			return err
		}
	}
	in.Report(done)
	return nil
}

func (in *Installer) chooseClient(ctx context.Context) (client aiclient.Client, chosen bool, err error) {
	all := in.Entry.Machine.Clients()
	var options []lang.Text
	for _, client := range all {
		option := lang.Plain(client.Title)
		if client.Present() {
			option = lang.T("%s (found on this computer)", "%s (está en esta computadora)", client.Title)
		}
		options = append(options, option)
	}
	none := len(options)
	options = append(options, lang.T("None for now", "Ninguno por ahora"))
	usual := slices.IndexFunc(all, aiclient.Client.Present)
	if usual < 0 {
		usual = none
	}
	in.Tell("Which assistant do you use?", "¿Cuál asistente usa?")
	index, err := in.Choose(ctx, usual, options...)
	if err != nil {
		return client, false, err
	}
	if index == none {
		later := append([]string{"tilopay-mcp", "install"}, in.Entry.flags()...)
		in.Tell("When you have one, run `%s`.", "Cuando tenga uno, ejecute `%s`.", strings.Join(later, " "))
		return client, false, nil
	}
	return all[index], true, nil
}

// mayReplace keeps an entry that was limited on purpose from losing its limits to a press of Enter.
func (in *Installer) mayReplace(ctx context.Context, client aiclient.Client) (bool, error) {
	old, err := client.Entry(in.Entry.Name())
	if err != nil {
		return false, errors.New(in.Text(
			"The configuration of %s cannot be read, so it was left as it is. Repair it or move it aside.\nDetail: %s",
			"No se puede leer la configuración de %s, así que quedó como estaba. "+
				"Repárela o muévala a otro lugar.\nDetalle técnico: %s", client.Title, err.Error()))
	}
	if old == nil || slices.Equal(old.Flags(), in.Entry.flags()) {
		return true, nil
	}
	in.Tell("%s already runs tilopay-mcp with other options: `%s`.",
		"%s ya ejecuta tilopay-mcp con otras opciones: `%s`.", client.Title, strings.Join(old.Args, " "))
	return in.Yes(ctx, "Replace them?", "¿Reemplazarlas?")
}

// mayRetireSandbox offers to remove the practice entry, whose tools have the same names as the real ones.
func (in *Installer) mayRetireSandbox(ctx context.Context, client aiclient.Client) (bool, error) {
	practice, err := client.Entry(aiclient.SandboxName)
	if practice == nil || in.Entry.Sandbox {
		return false, err
	}
	in.Tell("%s also has the pretend gym, and could answer with its sales instead of yours.",
		"%s también tiene el gimnasio de ejemplo, y podría responder con esas ventas en vez de las suyas.",
		client.Title)
	chosen, err := in.Choose(ctx, 0,
		lang.T("Remove the pretend gym", "Quitar el gimnasio de ejemplo"),
		lang.T("Keep both", "Conservar los dos"))
	return chosen == 0, err
}
