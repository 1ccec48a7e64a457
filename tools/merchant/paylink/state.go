package paylink

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/base/parallel"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
)

// Status is how a link, or one attempt to pay it, stands.
type Status string

// The statuses of a link. Paid and CannotTell are a payment's too.
const (
	// Paid means that real money was captured, whether or not it was refunded later.
	Paid   Status = "paid"
	Unpaid Status = "unpaid"
	// Active is a reusable link that can be paid.
	Active Status = "active"
	// Deleted is a link that Tilopay no longer has, unless it is a charge that was seen paid, or may be.
	Deleted    Status = "deleted"
	CannotTell Status = "cannot_tell"
)

// The other statuses of a payment.
const (
	TestCard Status = "test_card"
	// NotApproved is an attempt that was declined or abandoned, or a hold that was released.
	NotApproved Status = "not_approved"
)

// Payment is one attempt to pay a link.
type Payment struct {
	// ID is the transaction's.
	ID     string `json:"id"`
	Status Status `json:"status"`
	// Order is the number that ledger.Find and a refund take. It is known for Paid and TestCard.
	Order string `json:"orderNumber,omitempty"`
	money.Money
	Email string      `json:"email,omitempty"`
	Code  string      `json:"code"`
	Date  clock.Stamp `json:"date,omitempty"`
	// Doubt says why the status is CannotTell.
	Doubt string `json:"cannot_tell_because,omitempty"`

	// fresh marks an approved payment of which something was learned just now.
	fresh bool
}

// State is a link as it stands at Tilopay.
type State struct {
	Link
	Status Status
	// Doubt says why the status is CannotTell.
	Doubt string
	// Err is set if the link could not be read. Its status is then CannotTell, unless it was seen paid before.
	Err error
	// Gone means that Tilopay does not have the link. Payments are then those seen earlier.
	Gone bool
	// Payments are oldest first. Only those whose Status is Paid are money.
	Payments []Payment
}

// With returns the payments that have a status.
func (s State) With(status Status) []Payment {
	return slices.DeleteFunc(slices.Clone(s.Payments), func(p Payment) bool { return p.Status != status })
}

// Vanished reports whether Tilopay no longer has a link that was not deleted here.
func (s State) Vanished() bool { return s.Gone && s.Deleted == 0 }

// Read asks Tilopay how a link stands. A link that was not made here needs only its ID, and gets the rest from Tilopay.
func Read(ctx context.Context, env *tools.Env, link Link) (State, error) {
	states, err := read(ctx, env, []Link{link}, true)
	if err != nil {
		return State{}, err
	}
	return states[0], states[0].Err
}

// ReadAll is Read for many links, in the same order. Those that cannot be read, or not in
// time, are CannotTell, with Err set. A charge that was seen paid is not asked about again.
func ReadAll(ctx context.Context, env *tools.Env, links []Link) ([]State, error) {
	return read(ctx, env, links, false)
}

// ReadMatching is ReadAll for the links that Find returns.
func ReadMatching(ctx context.Context, env *tools.Env, filter Filter) ([]State, error) {
	links, err := Find(ctx, env, filter)
	if err != nil {
		return nil, err
	}
	return ReadAll(ctx, env, links)
}

const (
	// detailTime and matchTime leave room to answer within a call's limit.
	detailTime, matchTime = 22 * time.Second, 12 * time.Second
)

func read(ctx context.Context, env *tools.Env, links []Link, evenPaid bool) ([]State, error) {
	asking, cancel := clock.WithTimeout(ctx, detailTime)
	defer cancel()
	states, err := parallel.Map(ctx, links, func(ctx context.Context, link Link) (state State, err error) {
		state.Link = link
		state.Gone = link.Deleted != 0
		state.Payments, err = remembered(ctx, env, link.ID)
		settled := !link.Reusable && len(state.With(Paid)) > 0
		if err == nil && !state.Gone && (evenPaid || !settled) {
			state.Err = state.ask(asking, env)
		}
		return state, err
	})
	if err != nil {
		return nil, err
	}
	match(ctx, env, states)
	for i := range states {
		states[i].conclude()
	}
	return states, remember(ctx, env, states)
}

// ask adds what the link's detail says. An approved payment is CannotTell until match has found its transaction.
func (s *State) ask(ctx context.Context, env *tools.Env) error {
	if ctx.Err() != nil {
		return fault.New(fault.ProviderError, "there was no time left to ask Tilopay about it; ask about fewer links")
	}
	live, found, err := env.Tilopay.Link(ctx, s.ID)
	if s.Gone = !found && err == nil; !found {
		return err
	}
	if s.Created == 0 {
		s.Reusable, s.Reference, s.Description, s.Client = live.Reusable, live.Reference, live.Description, live.Client
	}
	if live.Amount > 0 && live.Currency != "" {
		s.Money = live.Money
	}
	listed := map[string]bool{}
	for _, payment := range s.Payments {
		listed[payment.ID] = true
	}
	for _, attempt := range live.Payments {
		if attempt.ID != "" && listed[attempt.ID] {
			continue
		}
		listed[attempt.ID] = true
		payment := Payment{ID: attempt.ID, Status: NotApproved, Money: attempt.Money, Email: attempt.Email, Code: attempt.Code}
		if !attempt.Date.IsZero() {
			payment.Date = clock.At(attempt.Date)
		}
		if !tilopay.Rejected(attempt.Code) { // A missing or strange code is left to the transaction list too.
			payment.Status, payment.Doubt, payment.fresh = CannotTell, unlisted, attempt.ID != "" && tilopay.Approved(attempt.Code)
		}
		s.Payments = append(s.Payments, payment)
	}
	return nil
}

func (s *State) conclude() {
	slices.SortStableFunc(s.Payments, func(a, b Payment) int { return cmp.Compare(a.Date, b.Date) })
	switch doubtful := s.With(CannotTell); {
	case !s.Reusable && len(s.With(Paid)) > 0:
		s.Status = Paid
	case s.Err != nil:
		s.Status, s.Doubt = CannotTell, s.Err.Error()
	case !s.Reusable && len(doubtful) > 0:
		s.Status, s.Doubt = CannotTell, doubtful[0].Doubt
	case s.Gone:
		s.Status = Deleted
	case s.Reusable:
		s.Status = Active
	default:
		s.Status = Unpaid
	}
}
