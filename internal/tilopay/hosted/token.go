package hosted

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
)

const (
	tokenTimeout  = 15 * time.Second
	maxOAuthReply = 1 << 20
)

// fresh returns the connection with an access token that is neither spent nor the one just rejected.
// A refresh token may work only once, so reading, renewing and storing it happen under one lock.
func (l *Link) fresh(ctx context.Context, rejected string) (grant Grant, pinned *Pinned, err error) {
	err = l.locked(ctx, func() (err error) {
		if grant, pinned, err = l.stored(ctx); err != nil {
			return err
		}
		spent := !grant.Renew.IsZero() && !l.Now().Before(grant.Renew) && grant.Refresh != ""
		if !spent && grant.Access != rejected {
			return nil
		}
		// Once asked for, the new token must be stored even if the caller has gone.
		ctx := context.WithoutCancel(ctx)
		if grant, err = l.renew(ctx, grant); err != nil {
			return err
		}
		return l.writeGrant(ctx, grant)
	})
	return grant, pinned, err
}

func (l *Link) signedOut() error {
	return reconnect(l.Commerce, "the sign-in to Tilopay's hosted server has expired or was revoked")
}

func (l *Link) renew(ctx context.Context, grant Grant) (Grant, error) {
	if grant.Refresh == "" {
		return grant, l.signedOut()
	}
	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {grant.Refresh}}
	status, body, err := l.askForTokens(ctx, grant, form)
	switch {
	case err == nil && hasTokens(status, body):
	case status == http.StatusBadRequest, status == http.StatusUnauthorized,
		body.Get("error").Scalar() == "invalid_grant":
		return grant, l.signedOut()
	default: // An outage is no reason to sign in again.
		if err == nil {
			err = fmt.Errorf("HTTP %d", status)
		}
		return grant, fault.New(fault.ProviderError,
			"the sign-in to Tilopay's hosted server could not be renewed (%s). Try again in a moment",
			l.quote(err.Error()))
	}
	return l.withTokens(grant, body), nil
}

// askForTokens names the resource that the tokens are for (RFC 8707).
func (l *Link) askForTokens(ctx context.Context, grant Grant, form url.Values) (int, *jsontree.Node, error) {
	if grant.Resource != "" {
		form.Set("resource", grant.Resource)
	}
	return l.postForm(ctx, grant, grant.TokenURL, form)
}

func hasTokens(status int, body *jsontree.Node) bool {
	return status == http.StatusOK && body.Get("access_token").Scalar() != ""
}

// withTokens plans the renewal early, since a write that meets an expired token is not sent again.
func (l *Link) withTokens(grant Grant, tokens *jsontree.Node) Grant {
	grant.Access = tokens.Get("access_token").Scalar()
	grant.Refresh = cmp.Or(tokens.Get("refresh_token").Scalar(), grant.Refresh)
	grant.Renew = time.Time{}
	seconds, _ := strconv.ParseInt(tokens.Get("expires_in").Scalar(), 10, 32) // It is optional.
	if seconds > 0 {
		grant.Renew = l.Now().Add(time.Duration(seconds) * time.Second / 10 * 9)
	}
	l.remember(grant)
	return grant
}

// Revoke asks the server to end a grant (RFC 7009).
func (l *Link) Revoke(ctx context.Context, grant Grant) error {
	if grant.RevocationURL == "" {
		return errors.New("it offers no way to revoke one")
	}
	for _, token := range []string{grant.Refresh, grant.Access} {
		if token == "" {
			continue
		}
		status, _, err := l.postForm(ctx, grant, grant.RevocationURL, url.Values{"token": {token}})
		// A server must be able to revoke a refresh token, and may decline to revoke the access token that
		// came with it.
		mustRevoke := token == grant.Refresh || grant.Refresh == ""
		if err == nil && status != http.StatusOK && mustRevoke {
			err = fmt.Errorf("it answered HTTP %d", status)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// postForm calls the authorization server as the registered client. The body is nil unless it is JSON.
func (l *Link) postForm(
	ctx context.Context, grant Grant, address string, form url.Values,
) (status int, body *jsontree.Node, err error) {
	if !grant.BasicAuth {
		form.Set("client_id", grant.ClientID)
		if grant.ClientSecret != "" {
			form.Set("client_secret", grant.ClientSecret)
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(form.Encode()))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if grant.BasicAuth {
		request.SetBasicAuth(url.QueryEscape(grant.ClientID), url.QueryEscape(grant.ClientSecret))
	}
	return fetchJSON(l.guard(grant.URL).client(tokenTimeout), request)
}

func fetchJSON(client *http.Client, request *http.Request) (status int, body *jsontree.Node, err error) {
	request.Header.Set("Accept", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxOAuthReply))
	body, _ = jsontree.Parse(data) // The status speaks for a body that is not JSON.
	return response.StatusCode, body, err
}
