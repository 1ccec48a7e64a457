package hosted

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/fault"
)

// scope adds offline_access, without which some servers give no refresh token.
// Alone, it would replace their default scopes.
func (a authority) scope(grant Grant) string {
	const offline = "offline_access"
	scopes := grant.Scopes
	if len(scopes) > 0 && slices.Contains(a.Scopes, offline) {
		scopes = union(scopes, []string{offline})
	}
	return strings.Join(scopes, " ")
}

// lacksScopes is the server's word that a request needs these scopes, which the token does not have.
type lacksScopes []string

func (lacksScopes) Error() string { return "insufficient_scope" }

// checkScopes returns lacksScopes if that is what a response says.
func checkScopes(response *http.Response) error {
	if response.StatusCode != http.StatusForbidden {
		return nil
	}
	challenge := bearerChallenge(response.Header)
	if challenge["error"] != "insufficient_scope" {
		return nil
	}
	return lacksScopes(strings.Fields(challenge["scope"]))
}

// stepUp notes scopes for the next `connect` to ask for, since only the owner, in a browser, can grant them.
func (l *Link) stepUp(ctx context.Context, needed lacksScopes) *fault.Error {
	err := l.locked(ctx, func() error {
		grant, _, err := l.stored(ctx)
		if err != nil {
			return err
		}
		grant.Scopes = union(grant.Scopes, needed)
		return l.writeGrant(ctx, grant)
	})
	if err != nil {
		return fault.From(err).With(fault.Unsent)
	}
	return reconnect(l.Commerce, "the sign-in to the hosted server lacks the permission %s; a new one asks for it",
		l.quote(strings.Join(needed, " ")))
}

// mostScopes keeps a server from growing a grant without end.
const mostScopes = 256

// union keeps the order of its lists.
func union(lists ...[]string) (all []string) {
	for _, scope := range slices.Concat(lists...) {
		if len(all) < mostScopes && !slices.Contains(all, scope) {
			all = append(all, scope)
		}
	}
	return all
}
