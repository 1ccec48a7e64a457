// Package redact keeps secrets and account numbers out of what the program says.
package redact

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// Mark stands where something was removed.
const Mark = "[redacted]"

// shortestSecret keeps a two-letter password from blanking ordinary words.
const shortestSecret = 5

// Secrets remembers each secret that this process has handled, to remove it
// from any text. The zero value is ready to use.
type Secrets struct {
	mu     sync.RWMutex
	values []string
}

// Add remembers secrets, as they are and as a URL would spell them.
func (s *Secrets) Add(secrets ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, secret := range secrets {
		for _, form := range []string{secret, url.PathEscape(secret), url.QueryEscape(secret)} {
			if len(secret) >= shortestSecret && !slices.Contains(s.values, form) {
				s.values = append(s.values, form)
			}
		}
	}
	// Longest first, so that a secret inside another leaves no remainder.
	slices.SortFunc(s.values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

// Scrub replaces every remembered secret in text.
func (s *Secrets) Scrub(text string) string {
	if len(text) < shortestSecret {
		return text
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, secret := range s.values {
		text = strings.ReplaceAll(text, secret, Mark)
	}
	return text
}
