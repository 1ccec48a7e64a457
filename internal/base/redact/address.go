package redact

import "net/url"

// Callback is an address that Tilopay calls or sends a customer to. Printing or encoding it
// shows only its host, since the rest of a webhook's address is often its only secret.
type Callback string

// String marks that the rest is left out.
func (c Callback) String() string { return c.host() + "/…" }

// MarshalText implements encoding.TextMarshaler.
func (c Callback) MarshalText() ([]byte, error) { return []byte(c.host()), nil }

func (c Callback) host() string {
	parsed, err := url.Parse(string(c))
	if err != nil || parsed.Host == "" {
		return Mark
	}
	return parsed.Host
}
