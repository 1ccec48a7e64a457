package doctor

import (
	"cmp"
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/base/shell"
	"tilopay-mcp/internal/cli/aiclient"
	"tilopay-mcp/internal/state/operators"
)

const clientCheck = "clients"

// entries checks this installation's entry in each client that has one.
func (d Doctor) entries(ctx context.Context) (findings []Finding) {
	name := aiclient.Name
	install := "tilopay-mcp install"
	if d.Sandbox != nil {
		name = aiclient.SandboxName
		install = install + " --sandbox"
	}
	for _, client := range d.Machine.Clients() {
		switch entry, err := client.Entry(name); {
		case err != nil:
			findings = append(findings, found(clientCheck, Warning, "The configuration of %s cannot be read.",
				"No se puede leer la configuración de %s.", client.Title).because(err).
				fix("Repair %s or move it aside, then run `%s %s`.",
					"Repare %s o muévalo a otro lugar, y luego ejecute `%s %s`.", client.Path, install, client.ID))
		case entry != nil:
			finding := d.entry(ctx, client.Title, *entry)
			if finding.Status != OK && finding.Remedy.EN == "" {
				again := strings.Join(append([]string{"tilopay-mcp install", client.ID}, entry.Flags()...), " ")
				finding = finding.fix("Run `%s`, and restart it.", "Ejecute `%s` y reinícielo.", again)
			}
			findings = append(findings, finding)
		}
	}
	if len(findings) == 0 && d.InBundle {
		return []Finding{found(clientCheck, OK, "This program is an extension of Claude Desktop.",
			"Este programa es una extensión de Claude Desktop.")}
	}
	if len(findings) == 0 {
		findings = append(findings, found(clientCheck, Warning, "No assistant has the entry %s.",
			"Ningún asistente tiene la entrada %s.", name).
			fix("Run `%s`, unless you use the .mcpb bundle or another client.",
				"Ejecute `%s`, salvo que use el paquete .mcpb u otro cliente.", install))
	}
	return findings
}

func (d Doctor) entry(ctx context.Context, client string, entry aiclient.Entry) Finding {
	version, err := versionOf(ctx, entry.Command)
	if err != nil {
		return found(clientCheck, Problem, "%s cannot start the program: it was moved or deleted.",
			"%s no puede iniciar el programa: se movió o se borró.", client).because(err)
	}
	dir := home.Dir(filepath.Clean(cmp.Or(entry.Env[home.Variable], filepath.Join(d.Machine.Home, ".tilopay-mcp"))))
	if d.Sandbox != nil {
		dir = dir.Sandbox()
	}
	if dir != d.Dir {
		return found(clientCheck, Warning, "%s uses other records, in %s.",
			"%s usa otros registros, en %s.", client, dir)
	}
	name := operators.FromFlag(entry.Operator())
	db, _ := d.Database(ctx) // A database that does not open has its own finding.
	if db != nil && name != operators.DefaultName {
		if _, err := operators.Get(ctx, db, name); fault.Is(err, fault.NotFound) {
			return found(clientCheck, Problem, "%s acts for an operator that does not exist, %s.",
				"%s actúa por un operador que no existe, %s.", client, name).
				fix("Add them with `tilopay-mcp operators add %s`, or install again with another --operator.",
					"Agréguelo con `tilopay-mcp operators add %s`, o instale de nuevo con otro --operator.",
					shell.Quote(d.Machine.OS, name))
		}
	}
	if stale := d.Machine.Stale(entry); len(stale) > 0 {
		return found(clientCheck, Warning,
			"%s may not reach the keyring or the screen: its entry lacks this login's %s.",
			"%s podría no llegar al llavero o a la pantalla: a su entrada le falta %s de esta sesión.", client,
			strings.Join(stale, ", "))
	}
	if version != d.Version {
		return found(clientCheck, Warning, "%s runs version %s, and this is %s.",
			"%s ejecuta la versión %s, y esta es la %s.", client, version, d.Version)
	}
	return found(clientCheck, OK, "%s starts %s.", "%s inicia %s.", client, entry.Command)
}

// versionOf starts a program as a client would, to ask its version.
func versionOf(ctx context.Context, program string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, program, "--version")
	command.WaitDelay = time.Second
	output, err := command.Output()
	text := strings.TrimSpace(string(output))
	return text[strings.LastIndexByte(text, ' ')+1:], err
}
