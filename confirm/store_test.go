package confirm

import (
	"context"
	"strings"
	"testing"
	"time"

	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/internal/state/secrets"
)

// desk is an installation with one operator, and a clock that the test moves.
type desk struct {
	*testing.T
	db   *database.DB
	keys *secrets.Keys
	now  time.Time
}

var refund = Binding{Operator: operators.DefaultName, Client: "chat", Commerce: "gym", Tool: "refund", Arguments: "77"}

func newDesk(t *testing.T) *desk {
	d := &desk{T: t, now: time.Date(2026, 10, 5, 9, 0, 0, 0, time.UTC)}
	dir := home.Dir(t.TempDir())
	d.must(dir.Create())
	db, err := database.Open(t.Context(), dir.Database())
	d.must(err)
	t.Cleanup(func() { db.Close() })
	vault, err := secrets.Unlock(t.Context(), secrets.Folder(t.TempDir()), dir, db)
	d.must(err)
	d.db = db
	d.keys = vault.Keys
	d.must(db.WriteUnsynced(t.Context(), func(ctx context.Context, tx *database.Tx) error {
		return operators.Link(ctx, tx, "gym")
	}))
	return d
}

func (d *desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) issue(kind Kind, channel Channel) (Approval, Offer) {
	d.Helper()
	approval, err := New(d.keys, kind, channel, refund, "facts", Preview{}, d.now)
	d.must(err)
	d.must(d.db.WriteUnsynced(d.Context(), func(ctx context.Context, tx *database.Tx) error { return Issue(ctx, tx, approval) }))
	return approval, Offer{Kind: kind, Proof: approval.Proof(d.keys), Elicited: channel == Elicitation}
}

func (d *desk) redeem(binding Binding, offer Offer) (Approval, error) {
	d.Helper()
	var redeemed Redemption
	d.must(d.db.WriteUnsynced(d.Context(), func(ctx context.Context, tx *database.Tx) (err error) {
		redeemed, err = Redeem(ctx, tx, d.keys, binding, offer, d.now)
		return err
	}))
	return redeemed.Approval, redeemed.Refusal
}

func (d *desk) spend(approval Approval, operation string) error {
	return d.db.WriteUnsynced(d.Context(), func(ctx context.Context, tx *database.Tx) error {
		return Spend(ctx, tx, approval.ID, operation, d.now)
	})
}

func (d *desk) accepts(offer Offer, want State) Approval {
	d.Helper()
	found, refusal := d.redeem(refund, offer)
	if refusal != nil || found.State != want {
		d.Fatalf("got the state %q and %v, want %q", found.State, refusal, want)
	}
	return found
}

func (d *desk) refuses(binding Binding, offer Offer, reason string) {
	d.Helper()
	if _, refusal := d.redeem(binding, offer); refusal == nil || !strings.Contains(refusal.Error(), reason) {
		d.Fatalf("got %v, want a refusal with %q", refusal, reason)
	}
}

var wrongCode = Offer{Kind: Code, Proof: "wrong"}

func TestAProofStaysUsableUntilItIsSpent(t *testing.T) {
	d := newDesk(t)
	for _, kind := range []Kind{Code, Token, Fingerprint} {
		approval, offer := d.issue(kind, Chat)
		for range MaxAttempts + 1 {
			d.accepts(offer, Open)
		}
		d.must(d.spend(approval, "op_1"))
		if d.spend(approval, "op_2") == nil {
			t.Errorf("a %s was spent twice", kind)
		}
		d.now = d.now.Add(replayWindow - time.Second)
		if found := d.accepts(offer, Spent); found.Operation != "op_1" {
			t.Errorf("a spent %s leads to %q", kind, found.Operation)
		}
		d.now = d.now.Add(time.Second)
		d.refuses(refund, offer, "is wrong")
	}
}

func TestAProofFitsOnlyItsOwnCall(t *testing.T) {
	d := newDesk(t)
	_, offer := d.issue(Token, Chat)
	for i := range 5 {
		other := refund
		fields := []*string{&other.Operator, &other.Client, &other.Commerce, &other.Tool, &other.Arguments}
		*fields[i] += "x"
		d.refuses(other, offer, "another call")
	}
	d.refuses(refund, Offer{Kind: Fingerprint, Proof: offer.Proof}, "is wrong")
	d.refuses(refund, Offer{Kind: Token, Proof: offer.Proof, Elicited: true}, "is wrong")
	d.accepts(offer, Open)

	_, elicited := d.issue(Token, Elicitation)
	d.refuses(refund, Offer{Kind: Token, Proof: elicited.Proof}, "is wrong")
	d.accepts(elicited, Open)
}

func TestAProofLastsItsLifetimeWhateverTheClockDoes(t *testing.T) {
	d := newDesk(t)
	issued := d.now
	approval, offer := d.issue(Code, Email)
	d.now = issued.Add(Lifetime - time.Millisecond)
	d.accepts(offer, Open)
	for _, outside := range []time.Duration{Lifetime, -time.Hour} {
		d.now = issued.Add(outside)
		d.refuses(refund, offer, "has expired")
		if d.spend(approval, "op_1") == nil {
			t.Errorf("it was spent %v after it was issued", outside)
		}
	}
}

func TestANewerProofReplacesTheLast(t *testing.T) {
	d := newDesk(t)
	_, first := d.issue(Token, Chat)
	_, second := d.issue(Token, Chat)
	d.refuses(refund, first, "replaced")
	d.accepts(second, Open)
}

func TestGuessesUseUpACodeAndThenLockTheOperator(t *testing.T) {
	d := newDesk(t)
	guess := func(times int) {
		for range times {
			d.refuses(refund, wrongCode, "is wrong")
		}
	}
	_, offer := d.issue(Code, Email)
	guess(MaxAttempts - 1)
	d.accepts(offer, Open) // This also ends the run of misses.
	guess(1)
	d.refuses(refund, offer, "tried too often")
	guess(MaxMisses - 3)
	_, offer = d.issue(Code, Email)
	guess(1)
	d.refuses(refund, offer, "codes are locked")
}

func TestEveryBoundFieldIsInTheProof(t *testing.T) {
	d := newDesk(t)
	approval, offer := d.issue(Token, Chat)
	for i := range 8 {
		a := approval
		fields := []*string{&a.ID, &a.Nonce, &a.Operator, &a.Client, &a.Commerce, &a.Tool, &a.Arguments, &a.Facts}
		*fields[i] += "x"
		if a.provenBy(d.keys, offer) {
			t.Errorf("the proof fits an approval edited to %+v", a)
		}
	}
}
