package redact

import "net/url"

// Host leaves only the host of an address, since the rest of a webhook's is often its only secret.
func Host(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return Mark
	}
	return parsed.Host
}
