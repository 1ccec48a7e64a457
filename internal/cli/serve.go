package cli

import (
	"context"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"tilopay-mcp/internal/cli/console"
	"tilopay-mcp/internal/mcpserver"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve MCP on standard input and output (what an AI client starts)",
		Example: `  tilopay-mcp serve --sandbox
  tilopay-mcp serve --operator ana --read-only --toolsets payments,reports`,
		Args: cobra.NoArgs,
		RunE: a.serve,
	}
	a.addServeFlags(cmd)
	return cmd
}

// addServeFlags adds the flags that choose which tools a server offers.
func (a *app) addServeFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.readOnly, "read-only", false, "offer only the tools that change nothing")
	cmd.Flags().StringSliceVar(&a.toolsets, "toolsets", nil, "offer only these toolsets")
}

func (a *app) serve(cmd *cobra.Command, _ []string) error {
	a.serving = true
	g, err := a.gate()
	if err != nil {
		return err
	}
	if console.IsTerminal(a.Stdin) {
		fmt.Fprintln(a.Stderr, a.Safe("Waiting for an MCP client on standard input. "+
			"An AI client starts this by itself; "+
			"see `tilopay-mcp --help`. Ctrl-C stops it."))
	}
	ctx, stop := context.WithCancel(cmd.Context())
	var background sync.WaitGroup
	defer background.Wait()
	defer stop()
	g.Installation.Filled = true
	background.Go(func() { g.KeepRunningDue(ctx) })
	background.Go(func() { g.KeepFilling(ctx, a.FillPause) })
	return mcpserver.Server{Gate: g, Operator: a.Operator, Version: a.Version}.Serve(ctx, a.Stdin, a.Stdout)
}
