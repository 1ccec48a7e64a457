package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/cli/console"
	"tilopay-mcp/internal/gate"
)

func (a *app) callCommand() *cobra.Command {
	var commerce string
	cmd := &cobra.Command{
		Use:   "call TOOL [key=value ...]",
		Short: "Call a tool by hand, through the same checks as an agent",
		Long: "Calls a tool through the same checks as an agent. " +
			"A list or an object is given as JSON.\nOn a terminal it shows the preview and asks for the code or a yes.",
		Example: `  tilopay-mcp --sandbox call tilopay_list_transactions period=today
  tilopay-mcp call tilopay_modify_transaction orderNumber=INV-77 action=refund amount=15.00`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeCall,
		RunE: func(cmd *cobra.Command, args []string) error {
			arguments := &jsontree.Node{Kind: jsontree.Object}
			for _, arg := range args[1:] {
				key, value, ok := strings.Cut(arg, "=")
				if !ok {
					return fmt.Errorf("write each argument as key=value; `tilopay-mcp tools %s` lists the keys",
						args[0])
				}
				arguments.Children = append(arguments.Children,
					&jsontree.Node{Kind: jsontree.String, Key: key, Text: value})
			}
			return a.call(cmd.Context(), gate.Request{Commerce: commerce, Tool: args[0]}, arguments)
		},
	}
	cmd.Flags().StringVar(&commerce, "commerce", "", "act for this commerce instead of the operator's first")
	return cmd
}

func (a *app) call(ctx context.Context, request gate.Request, arguments *jsontree.Node) error {
	g, err := a.gate()
	if err != nil {
		return err
	}
	request.Operator = a.Operator
	request.Client = gate.CommandLine
	request.Progress = a.Progress
	request.Patient = true // The process could not end sooner anyway.
	for {
		request.Arguments = arguments.Bytes()
		response := g.Call(ctx, request)
		a.Progress(0, 0)
		var asked preview
		if err := json.Unmarshal(response.JSON, &asked); err != nil || !asked.Needed || a.json || !a.Attended() {
			return a.show(response)
		}
		if err := a.prove(ctx, asked, arguments); err != nil {
			return err
		}
	}
}

// preview is the part of a result that asks for approval.
type preview struct {
	Needed      bool            `json:"requires_confirmation"`
	Kind        confirm.Kind    `json:"approval"`
	Channel     confirm.Channel `json:"channel"`
	Token       string          `json:"confirmation_token"`
	Fingerprint string          `json:"fingerprint"`
	confirm.Shown
}

// prove gets the person's approval, and adds its proof to the arguments.
func (a *app) prove(ctx context.Context, asked preview, arguments *jsontree.Node) error {
	a.Say("%s\n", asked.Shown)
	question, typed := map[confirm.Kind]string{confirm.Code: "confirmation_code", confirm.Bank: "code"}[asked.Kind]
	if typed {
		where := map[confirm.Channel]string{
			confirm.Email:    "it was emailed",
			confirm.Desktop:  "it is in a window on this desktop",
			confirm.Terminal: "run `tilopay-mcp codes` in another terminal",
		}[asked.Channel]
		code, err := a.Ask(ctx, "Code ("+where+"): ", false)
		if err == nil && code == "" {
			err = console.ErrNoAnswer
		}
		arguments.Set(question, jsontree.NewString(code))
		return err
	}
	if yes, err := a.Agree(ctx, "Go ahead? [y/N] "); !yes || err != nil {
		a.Say("Nothing was changed.")
		return exit(1)
	}
	switch asked.Kind {
	case confirm.Token:
		arguments.Set("confirmation_token", jsontree.NewString(asked.Token))
	case confirm.Fingerprint:
		arguments.Set("fingerprint", jsontree.NewString(asked.Fingerprint))
		fallthrough
	default:
		arguments.Set("confirm", jsontree.NewBool(true))
	}
	return nil
}

// show prints a tool's response.
func (a *app) show(response gate.Response) error {
	result, err := jsontree.Parse(response.JSON)
	if err != nil {
		return err
	}
	if response.PNG != nil && response.File != "" {
		result.Set("image", jsontree.NewString(response.File))
	}
	if response.IsError && !a.json && console.IsTerminal(a.Stdout) {
		failure := result.Get("error")
		return fmt.Errorf("%s (%s)", failure.Get("message").Scalar(),
			lang.OneLine(strings.Trim(failure.Get("code").Scalar()+" "+cell(failure.Get("candidates")), " ")))
	}
	if err := a.print(result); err != nil || !response.IsError {
		return err
	}
	return exit(1)
}
