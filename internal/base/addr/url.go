// Package addr checks where things are sent: web addresses, phone numbers and bank accounts.
package addr

import (
	"errors"
	"net/netip"
	"net/url"
	"strings"
)

// IsLoopback reports whether host names this machine, the one exception to "encrypted connections only".
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// SecureURL parses a web address that is HTTPS, or plain HTTP on this machine.
func SecureURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	switch {
	case err != nil || parsed.Hostname() == "" || strings.ContainsAny(text, "\\ "):
		return nil, errors.New("is not a web address such as https://example.com/page")
	case parsed.User != nil:
		return nil, errors.New("must not hold a user name or password")
	case parsed.Scheme == "https", parsed.Scheme == "http" && IsLoopback(parsed.Hostname()):
		return parsed, nil
	}
	return nil, errors.New("must start with https://")
}
