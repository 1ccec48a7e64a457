package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"tilopay-mcp/internal/cli/admin"
	"tilopay-mcp/internal/cli/console"
)

func (a *app) loginCommand() *cobra.Command {
	var (
		fromStdin bool
		commerce  string
	)
	cmd := &cobra.Command{
		Use:   "login",
		Short: "Try Tilopay credentials and store them in the system keyring",
		Long: `Tries Tilopay credentials and stores them in the system keyring.

With --stdin it reads one JSON object: api_user, api_password, api_key, and optionally
api_url, owner_email, smtp_url, owner_phone, twilio_sid, twilio_token, twilio_from,
and codes, which is "screen" to keep the owner's own codes off the mail, or "email".
Leave the three api_ fields out to change only where codes go.`,
		Example: `  tilopay-mcp login
  tilopay-mcp login --commerce panama --stdin < credentials.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			ctx := cmd.Context()
			if commerce, err = a.CommerceOrDefault(ctx, commerce); err != nil {
				return err
			}
			var given admin.Secrets
			switch {
			case a.sandbox:
				given.Credentials = sandboxCredentials(commerce)
			case fromStdin:
				given, err = readLogin(a.Stdin)
			default:
				given, err = a.askLogin(ctx)
			}
			if err == nil {
				err = a.Login(ctx, commerce, given)
			}
			if err == nil {
				a.Say("Stored for the commerce %s.", commerce)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&fromStdin, "stdin", false, "read JSON from standard input instead of asking")
	cmd.Flags().StringVar(&commerce, "commerce", "", "name these credentials, to hold several accounts")
	return cmd
}

func readLogin(in io.Reader) (given admin.Secrets, err error) {
	text, err := io.ReadAll(io.LimitReader(in, 64<<10))
	if err != nil {
		return given, err
	}
	text = bytes.TrimPrefix(text, []byte("\uFEFF")) // PowerShell's pipes put a byte order mark first.
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&given)
	switch {
	case err == nil:
		return given, nil
	case strings.HasPrefix(err.Error(), "json: unknown field"):
		return given, fmt.Errorf("%w; `tilopay-mcp login --help` lists the fields", err)
	}
	// Any other message from the decoder could quote a secret.
	return given, errors.New(`standard input must be one JSON object of strings, ` +
		`such as {"api_user": "…", "api_password": "…", "api_key": "…"}`)
}

func (a *app) askLogin(ctx context.Context) (given admin.Secrets, err error) {
	if !console.IsTerminal(a.Stdin) {
		return given, errors.New("there is no terminal to ask at; pass --stdin and give the credentials as JSON")
	}
	fmt.Fprintln(a.Stderr, "Tilopay's panel shows these under Admin, Tilopay Checkout. What you type stays hidden.")
	for _, prompt := range []struct {
		question string
		answer   *string
	}{{"API user: ", &given.User}, {"API password: ", &given.Password}, {"API key: ", &given.Key}} {
		if *prompt.answer, err = a.Ask(ctx, prompt.question, true); err != nil {
			break
		}
	}
	return given, err
}
