package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
)

// login is what `login --stdin` reads.
type login struct {
	tilopay.Credentials
	confirm.Destinations
}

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
api_url, owner_email, smtp_url, owner_phone, twilio_sid, twilio_token, twilio_from.
Leave the three api_ fields out to change only where codes go.`,
		Example: `  tilopay-mcp login
  tilopay-mcp login --commerce panama --stdin < credentials.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			ctx := cmd.Context()
			if commerce, err = a.commerceOrDefault(ctx, commerce); err != nil {
				return err
			}
			var given login
			switch {
			case a.sandbox:
				given.Credentials = sandboxCredentials(commerce)
			case fromStdin:
				given, err = readLogin(a.Stdin)
			default:
				given, err = a.askLogin(ctx)
			}
			if err == nil {
				err = a.login(ctx, commerce, given)
			}
			if err == nil {
				a.say("Stored for the commerce %s.", commerce)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&fromStdin, "stdin", false, "read JSON from standard input instead of asking")
	cmd.Flags().StringVar(&commerce, "commerce", "", "name these credentials, to hold several accounts")
	return cmd
}

// commerceOrDefault returns name or, if that is empty, the installation's default commerce.
func (a *app) commerceOrDefault(ctx context.Context, name string) (string, error) {
	if name != "" {
		return name, operators.CheckName(name)
	}
	db, err := a.database(ctx)
	if db == nil {
		return operators.DefaultCommerce, err
	}
	commerces, err := operators.Commerces(ctx, db)
	if len(commerces) == 0 {
		return operators.DefaultCommerce, err
	}
	return commerces[0].Name, nil
}

func readLogin(in io.Reader) (given login, err error) {
	decoder := json.NewDecoder(io.LimitReader(in, 64<<10))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&given)
	switch {
	case err == nil:
		return given, nil
	case strings.HasPrefix(err.Error(), "json: unknown field"):
		return given, fmt.Errorf("%w; `tilopay-mcp login --help` lists the fields", err)
	}
	// Any other message from the decoder could quote a secret.
	return given, errors.New(`standard input must be one JSON object of strings, such as {"api_user": "…", "api_password": "…", "api_key": "…"}`)
}

func (a *app) askLogin(ctx context.Context) (given login, err error) {
	if !isTerminal(a.Stdin) {
		return given, errors.New("there is no terminal to ask at; pass --stdin and give the credentials as JSON")
	}
	fmt.Fprintln(a.Stderr, "Tilopay's panel shows these under Admin, Tilopay Checkout. What you type stays hidden.")
	for _, prompt := range []struct {
		question string
		answer   *string
	}{{"API user: ", &given.User}, {"API password: ", &given.Password}, {"API key: ", &given.Key}} {
		if *prompt.answer, err = a.ask(ctx, prompt.question, true); err != nil {
			break
		}
	}
	return given, err
}

// login stores credentials once Tilopay has accepted them, and any destinations given with them.
func (a *app) login(ctx context.Context, commerce string, given login) error {
	hasDestinations := given.Destinations != confirm.Destinations{}
	hasCredentials := given.Credentials != tilopay.Credentials{} || !hasDestinations
	change := gate.Change{Action: "login", Needs: operators.AsAdmin, Commerce: commerce, Resource: tools.Resource{Kind: "commerce", ID: commerce}}
	if hasDestinations {
		change.Needs = operators.AsOwner // Whoever sets them gets the codes.
		change.Summary = func() string { return "destinations changed" }
	}
	if hasCredentials {
		if err := a.tryCredentials(ctx, given.Credentials); err != nil {
			return fmt.Errorf("nothing was stored: %w", err)
		}
		change.Apply = func(ctx context.Context, tx *database.Tx, _ operators.Operator) error {
			return operators.Link(ctx, tx, commerce)
		}
	}
	change.Keyring = func(ctx context.Context, session *installation.Session) (err error) {
		if hasDestinations {
			err = storeDestinations(ctx, session, given.Destinations)
		}
		if err == nil && hasCredentials {
			err = session.StoreCredentials(ctx, commerce, given.Credentials)
		}
		return err
	}
	return a.administer(ctx, change)
}

func (a *app) tryCredentials(ctx context.Context, credentials tilopay.Credentials) error {
	g, err := a.gate()
	if err != nil {
		return err
	}
	if err := credentials.Check(); err != nil {
		return err
	}
	if a.sandbox {
		if _, err := g.Installation.Open(ctx); err != nil {
			return err
		}
	}
	return g.Installation.NewClient(credentials).Try(ctx)
}

// storeDestinations changes the fields that were given, and keeps the rest.
func storeDestinations(ctx context.Context, session *installation.Session, given confirm.Destinations) error {
	session.Secrets.Add(given.Secrets()...)
	old, err := session.Destinations(ctx)
	if err != nil {
		return err
	}
	// A token is kept only with the address that it was given for.
	merged := confirm.Destinations{
		OwnerEmail: cmp.Or(given.OwnerEmail, old.OwnerEmail), SMTPURL: cmp.Or(given.SMTPURL, old.SMTPURL),
		OwnerPhone: cmp.Or(given.OwnerPhone, old.OwnerPhone), Twilio: cmp.Or(given.Twilio, old.Twilio),
	}
	if err := merged.Check(); err != nil {
		return fmt.Errorf("nothing was stored: %w", err)
	}
	return session.StoreDestinations(ctx, merged)
}
