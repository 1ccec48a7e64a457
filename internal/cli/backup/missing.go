package backup

import (
	"context"

	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/tilopay/hosted"
)

// Missing lists the secrets that restored records refer to and this machine's keyring lacks. A backup holds none.
type Missing struct {
	// Credentials and Hosted name commerces.
	Credentials  []string `json:"credentials"`
	Hosted       []string `json:"hosted_connections"`
	Destinations bool     `json:"code_destinations"`
}

// FindMissing says what has to be entered again.
func FindMissing(ctx context.Context, session *installation.Session) (Missing, error) {
	missing := Missing{Credentials: []string{}, Hosted: []string{}}
	commerces, err := operators.Commerces(ctx, session.DB)
	if err != nil {
		return missing, err
	}
	for _, commerce := range commerces {
		if _, err := session.Tilopay(commerce)(ctx); err != nil && commerce.Linked() {
			missing.Credentials = append(missing.Credentials, commerce.Name)
		}
		pinned, err := hosted.Load(ctx, session.DB, commerce.Name)
		if err != nil {
			return missing, err
		}
		if _, _, err := session.Hosted(commerce.Name, nil).Stored(ctx); err != nil && pinned != nil {
			missing.Hosted = append(missing.Hosted, commerce.Name)
		}
	}
	destinations, err := session.Destinations(ctx)
	missing.Destinations = destinations.SMTPURL == "" && session.Sandbox == nil
	return missing, err
}
