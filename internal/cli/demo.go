package cli

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/cli/demo"
	"tilopay-mcp/internal/mcpserver"
	"tilopay-mcp/internal/sandbox"
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "demo",
		Short:   "Watch an agent refund a payment, in a throwaway sandbox",
		Example: "  tilopay-mcp demo",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := os.MkdirTemp("", "tilopay-mcp-demo-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			staged := newApp(a.Host)
			staged.sandbox = true
			staged.dir = home.Dir(dir)
			staged.Dialog = nil
			return errors.Join(staged.runDemo(cmd.Context()), staged.close(cmd.Context()))
		},
	}
}

func (a *app) runDemo(ctx context.Context) error {
	g, session, err := a.Session(ctx)
	if err != nil {
		return err
	}
	if err := a.SetSetting(ctx, "", "language", "en"); err != nil {
		return err
	}
	return demo.Run(ctx, demo.Stage{
		Out: a.Stdout,
		Serve: func(ctx context.Context, in io.Reader, out io.Writer) error {
			return mcpserver.Server{Gate: g, Operator: a.Operator, Version: a.Version}.Serve(ctx, in, out)
		},
		Tilopay: a.world.Account(sandbox.MainAccount),
		Code: func() (string, error) {
			open, err := openApprovals(ctx, session)
			if len(open) == 0 {
				return "", errors.Join(err, errors.New("no code is open"))
			}
			return open[0].Code, nil
		},
		Verify: func() error {
			report, err := a.verifyLog(ctx)
			if err != nil {
				return err
			}
			return a.showReport(report)
		},
	})
}
