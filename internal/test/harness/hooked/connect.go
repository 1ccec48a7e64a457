package main

import (
	"context"
	"os"

	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/cli"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/tilopay/hosted"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/relay"
)

// connectStandIn connects the default commerce to the sandbox's hosted server, which has no sign-in.
func connectStandIn(host cli.Host, url string) error {
	ctx := context.Background()
	catalog, err := tools.Parse(host.Catalog)
	if err != nil {
		return err
	}
	in := &installation.Installation{Dir: home.Dir(os.Getenv(home.Variable)), Keyring: host.Keyring, Now: host.Now}
	session, err := in.Open(ctx)
	if err != nil {
		return err
	}
	defer in.Close(ctx)
	link := session.Hosted(operators.DefaultCommerce, host.DNS)
	grant := hosted.Grant{URL: url, Access: sandbox.HostedToken}
	survey, err := link.Survey(ctx, grant)
	if err != nil {
		return err
	}
	pinned, err := survey.Pin(relay.Wants(catalog), hosted.Choices{})
	if err != nil {
		return err
	}
	_, err = link.Save(ctx, grant, pinned)
	return err
}
