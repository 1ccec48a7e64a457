package confirm

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strconv"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/state/secrets"
)

// The limits on approvals.
const (
	Lifetime = 10 * time.Minute
	// MaxAttempts is how often one code can be tried.
	MaxAttempts = 5
	// MaxCodes is how many codes an operator gets in one Lifetime, apart from those that the owner hands over.
	MaxCodes = 3
	// MaxMisses is how many wrong codes in a row lock an operator's codes.
	MaxMisses = 10
)

// State is where an approval is in its life. Expiry is a matter of time, not a state.
type State string

// The states.
const (
	Open        State = "open"
	Spent       State = "spent"
	Cancelled   State = "cancelled"
	Undelivered State = "undelivered"
)

// Binding is the one call that an approval is good for.
type Binding struct {
	Operator, Client, Commerce, Tool string
	// Arguments is a keyed digest of the normalised arguments.
	Arguments string
}

// Approval is one request for a person's yes. It holds no proof: that is derived on demand.
type Approval struct {
	ID, Nonce string
	Kind      Kind
	Channel   Channel
	Binding
	// Facts is a keyed digest of what the preview rested on.
	Facts string
	// Preview is sealed.
	Preview  []byte
	Created  clock.Stamp
	State    State
	Attempts int
	// Operation is the write that spent it.
	Operation string
	// HandedOver is set for a code that has come back right, whether or not its write then went ahead.
	HandedOver bool `db:"handed_over"`
}

// New prepares an approval. Issue stores it.
func New(
	keys *secrets.Keys, kind Kind, channel Channel, binding Binding, facts string, preview Preview, now time.Time,
) (Approval, error) {
	sealed, err := keys.Seal(preview)
	if err != nil {
		return Approval{}, err
	}
	return Approval{
		ID:      "ap_" + rand.Text()[:16],
		Nonce:   rand.Text(),
		Kind:    kind,
		Channel: channel,
		Binding: binding,
		Facts:   facts,
		Preview: sealed,
		Created: clock.At(now),
		State:   Open,
	}, nil
}

// Proof derives the code, token or fingerprint. Everything that the approval is
// bound to goes in, so a row edited in the database no longer fits the owner's code.
func (a Approval) Proof(keys *secrets.Keys) string {
	sum := keys.Sum("proof", a.ID, a.Nonce, string(a.Kind), a.Operator, a.Client, a.Commerce, a.Tool,
		a.Arguments, a.Facts, strconv.FormatInt(int64(a.Created), 10))
	switch {
	case a.Kind == Code:
		return fmt.Sprintf("%06d", binary.BigEndian.Uint64(sum)%1_000_000)
	case a.Channel == Elicitation:
		return "tlp_el_" + hex.EncodeToString(sum[:16])
	case a.Kind == Fingerprint:
		return "tlp_fp_" + hex.EncodeToString(sum[:16])
	}
	return "tlp_cf_" + hex.EncodeToString(sum[:16])
}

func (a Approval) provenBy(keys *secrets.Keys, offer Offer) bool {
	return a.Kind == offer.Kind && (a.Channel == Elicitation) == offer.Elicited &&
		subtle.ConstantTimeCompare([]byte(a.Proof(keys)), []byte(offer.Proof)) == 1
}

// Expires is when the proof stops working.
func (a Approval) Expires() time.Time { return a.Created.Time().Add(Lifetime) }

// Live reports whether the approval can still be spent. One from the future
// cannot, so setting the clock back does not stretch its life.
func (a Approval) Live(now time.Time) bool {
	return a.State == Open && now.Before(a.Expires()) && now.After(a.Created.Time().Add(-time.Minute))
}

// Unseal returns the approval's preview.
func (a Approval) Unseal(keys *secrets.Keys) (Preview, error) {
	var preview Preview
	err := keys.Open(a.Preview, &preview)
	return preview, err
}
