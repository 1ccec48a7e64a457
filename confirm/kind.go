// Package confirm asks a person before a write: what they are shown, how it
// reaches them, and the single-use proof that they said yes.
package confirm

import "slices"

// Kind is the proof that a write needs.
type Kind string

// The kinds of approval.
const (
	None Kind = ""
	// Flag is confirm: true.
	Flag Kind = "flag"
	// Fingerprint is confirm: true with the preview's fingerprint.
	Fingerprint Kind = "fingerprint"
	// Token is handed to the agent, which must get a yes in the chat.
	Token Kind = "token"
	// Bank is a code that the bank emails and checks.
	Bank Kind = "bank"
	// Code is six digits that reach the owner and never the agent.
	Code Kind = "code"
)

var byStrictness = []Kind{None, Flag, Fingerprint, Token, Bank, Code}

// Valid reports whether k is a known kind.
func (k Kind) Valid() bool { return slices.Contains(byStrictness, k) }

// IsAgentsWord reports whether the agent can give this proof by itself.
func (k Kind) IsAgentsWord() bool { return k == Flag || k == Fingerprint || k == Token }

// Strictest returns the strictest of the kinds.
func Strictest(kinds ...Kind) Kind {
	rank := 0
	for _, kind := range kinds {
		rank = max(rank, slices.Index(byStrictness, kind))
	}
	return byStrictness[rank]
}

// Channel is how a person is asked.
type Channel string

// The channels.
const (
	Chat        Channel = "chat"
	Elicitation Channel = "elicitation"
	Email       Channel = "email"
	Desktop     Channel = "desktop"
	Terminal    Channel = "terminal"
)
