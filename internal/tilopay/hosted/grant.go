package hosted

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Grant is the secret half of a connection. Its addresses are fixed at sign-in, and never discovered again.
type Grant struct {
	URL           string `json:"url"`
	TokenURL      string `json:"token_url,omitempty"`
	RevocationURL string `json:"revocation_url,omitempty"`
	Resource      string `json:"resource,omitempty"`
	ClientID      string `json:"client_id,omitempty"`
	ClientSecret  string `json:"client_secret,omitempty"`
	// Issuer is the authorization server that the client belongs to.
	Issuer string `json:"issuer,omitempty"`
	// Preregistered marks a client that the owner gave, with its callback's Port, if that is fixed.
	Preregistered bool `json:"preregistered,omitempty"`
	Port          int  `json:"port,omitempty"`
	// Scopes were asked for, or have been found lacking since.
	Scopes []string `json:"scopes,omitempty"`
	// BasicAuth sends the client's secret in a header, not in the form.
	BasicAuth bool   `json:"basic_auth,omitempty"`
	Access    string `json:"access"`
	Refresh   string `json:"refresh,omitempty"`
	// Renew is when the access token is nearly spent. Zero means that the server did not say.
	Renew time.Time `json:"renew,omitzero"`
	// Pinned is the hash of the other half.
	Pinned string `json:"pinned"`
}

// partSize keeps an entry under Windows's limit of 2,560 bytes and macOS's of about 3,000. Tokens can be longer.
const partSize = 2000

// head is the entry that names a grant's parts. Each new grant goes into the slot
// that is not in use, and the head is written last, so a crash leaves the old grant or the new, whole.
type head struct {
	Slot  int    `json:"slot"`
	Parts int    `json:"parts"`
	First string `json:"first"`
}

func (l *Link) headEntry() string { return "hosted/" + l.Commerce }

func (l *Link) partEntry(slot, n int) string { return fmt.Sprintf("%s/%d.%d", l.headEntry(), slot, n) }

// readHead returns the zero head for an entry that is missing or damaged.
func (l *Link) readHead(ctx context.Context) (current head, err error) {
	text, err := l.Keyring.Get(ctx, l.headEntry())
	if json.Unmarshal([]byte(text), &current) != nil {
		return head{}, err
	}
	return current, err
}

// readGrant returns the zero Grant if there is none.
func (l *Link) readGrant(ctx context.Context) (grant Grant, err error) {
	current, err := l.readHead(ctx)
	if err != nil || current.Parts == 0 {
		return grant, err
	}
	parts := []string{current.First}
	for n := 1; n < current.Parts; n++ {
		part, err := l.Keyring.Get(ctx, l.partEntry(current.Slot, n))
		if err != nil {
			return grant, err
		}
		parts = append(parts, part)
	}
	text, err := base64.StdEncoding.DecodeString(strings.Join(parts, ""))
	if err != nil || json.Unmarshal(text, &grant) != nil {
		return Grant{}, reconnect(l.Commerce, "the hosted server's sign-in is damaged in the keyring")
	}
	l.remember(grant)
	return grant, nil
}

func (l *Link) remember(grant Grant) { l.Secrets.Add(grant.Access, grant.Refresh, grant.ClientSecret) }

func (l *Link) writeGrant(ctx context.Context, grant Grant) error {
	old, err := l.readHead(ctx)
	if err != nil {
		return err
	}
	text, _ := json.Marshal(grant) // It is plain data.
	parts := slices.Collect(slices.Chunk(base64.StdEncoding.AppendEncode(nil, text), partSize))
	next := head{Slot: 1 - old.Slot, Parts: len(parts), First: string(parts[0])}
	for n := 1; n < len(parts); n++ {
		if err := l.Keyring.Set(ctx, l.partEntry(next.Slot, n), string(parts[n])); err != nil {
			return err
		}
	}
	text, _ = json.Marshal(next) // It is plain data.
	if err := l.Keyring.Set(ctx, l.headEntry(), string(text)); err != nil {
		return err
	}
	return l.clearSlot(ctx, old.Slot)
}

// clearSlot deletes the last part first, so that an interrupted run leaves no part that the next cannot find.
func (l *Link) clearSlot(ctx context.Context, slot int) error {
	var entries []string
	for n := 1; ; n++ {
		part, err := l.Keyring.Get(ctx, l.partEntry(slot, n))
		if err != nil {
			return err
		}
		if part == "" {
			break
		}
		entries = append(entries, l.partEntry(slot, n))
	}
	for _, entry := range slices.Backward(entries) {
		if err := l.Keyring.Delete(ctx, entry); err != nil {
			return err
		}
	}
	return nil
}

func (l *Link) deleteGrant(ctx context.Context) error {
	for slot := range 2 {
		if err := l.clearSlot(ctx, slot); err != nil {
			return err
		}
	}
	return l.Keyring.Delete(ctx, l.headEntry())
}
