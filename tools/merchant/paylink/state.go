package paylink

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/base/parallel"
	"tilopay-mcp/internal/tilopay"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/elsewhere"
)

// Status is how a link, or one attempt to pay it, stands.
type Status string

// The statuses of a link. Paid and CannotTell are a payment's too.
const (
	// Paid means that real money was captured, whether or not it was refunded later.
	Paid   Status = "paid"
	Unpaid Status = "unpaid"
	// PaidElsewhere is a charge that an operator recorded as paid outside Tilopay. Its link can still be paid.
	PaidElsewhere Status = "paid_elsewhere"
	// Active is a reusable link that can be paid.
	Active Status = "active"
	// Deleted is a link that Tilopay no longer has, unless it is a charge that was seen paid, or may be.
	Deleted    Status = "deleted"
	CannotTell Status = "cannot_tell"
)

// Closed reports whether nobody should be asked to pay the link.
func (s Status) Closed() bool { return s == Paid || s == PaidElsewhere || s == Deleted }

// Words completes the sentence "the charge has been".
func (s Status) Words() string { return strings.ReplaceAll(string(s), "_", " ") }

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
	// Elsewhere is the record of a payment outside Tilopay. With the status Paid, the customer has paid twice.
	Elsewhere *elsewhere.Payment

	// asked means that Tilopay was asked about the link just now.
	asked bool
}

// With returns the payments that have a status.
func (s State) With(status Status) []Payment {
	return slices.DeleteFunc(slices.Clone(s.Payments), func(p Payment) bool { return p.Status != status })
}

// Warning says what is odd about how a charge was paid, if anything is.
func (s State) Warning() string {
	if s.Reusable || s.Status != Paid {
		return ""
	}
	payment := s.With(Paid)[0]
	name := cmp.Or(s.Number, s.ID)
	switch {
	case s.Elsewhere != nil:
		return fmt.Sprintf(
			"The charge %s was recorded as paid by %s, and was also paid by card (order %s). "+
				"If the customer paid twice, refund one; "+
				"if the record was wrong, tilopay_send_receipt with paid_by none takes it back.",
			name, s.Elsewhere.Method, payment.Order)
	case s.Email != "" && payment.Email != "" && payment.Email != s.Email:
		return fmt.Sprintf(
			"The charge %s was made for %s and paid by %s. The payment clears this charge, and no debt of the payer's.",
			name, lang.Quote(s.Email), lang.Quote(payment.Email))
	}
	return ""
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
	detailTime = 22 * time.Second
	matchTime  = 12 * time.Second
)

func read(ctx context.Context, env *tools.Env, links []Link, evenPaid bool) ([]State, error) {
	asking, cancel := clock.WithTimeout(ctx, detailTime)
	defer cancel()
	states, err := parallel.Map(ctx, links, func(ctx context.Context, link Link) (State, error) {
		state, err := lastKnown(ctx, env, link)
		if err != nil {
			return state, err
		}
		settled := !link.Reusable && len(state.With(Paid)) > 0
		if !state.Gone && (evenPaid || !settled) {
			state.asked = true
			state.Err = state.ask(asking, env)
		}
		return state, nil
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

// lastKnown is a link's state from our own records, before conclude.
func lastKnown(ctx context.Context, env *tools.Env, link Link) (State, error) {
	payments, err := remembered(ctx, env, link.ID)
	state := State{Link: link, Gone: link.Deleted != 0, Payments: payments}
	if err != nil || link.Number == "" {
		return state, err
	}
	state.Elsewhere, err = elsewhere.Get(ctx, env, link.Number)
	return state, err
}

// Recall is Read from our own records alone. It asks Tilopay nothing.
func Recall(ctx context.Context, env *tools.Env, link Link) (State, error) {
	state, err := lastKnown(ctx, env, link)
	state.conclude()
	return state, err
}

// ask adds what the link's detail says. An approved payment is CannotTell until match has found its transaction.
func (s *State) ask(ctx context.Context, env *tools.Env) error {
	if ctx.Err() != nil {
		return fault.New(fault.ProviderError, "there was no time left to ask Tilopay about it; ask about fewer links")
	}
	live, found, err := env.Tilopay.Link(ctx, s.ID)
	if err != nil {
		return err
	}
	if !found {
		s.Gone = true
		return nil
	}
	if s.Created == 0 {
		s.Reusable = live.Reusable
		s.Reference = live.Reference
		s.Description = live.Description
		s.Client = live.Client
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
		payment := Payment{
			ID:     attempt.ID,
			Status: NotApproved,
			Money:  attempt.Money,
			Email:  attempt.Email,
			Code:   attempt.Code,
		}
		if !attempt.Date.IsZero() {
			payment.Date = clock.At(attempt.Date)
		}
		if !tilopay.Rejected(attempt.Code) { // A missing or strange code is left to the transaction list too.
			payment.Status = CannotTell
			payment.Doubt = unlisted
			payment.fresh = attempt.ID != "" && tilopay.Approved(attempt.Code)
		}
		s.Payments = append(s.Payments, payment)
	}
	return nil
}

func (s *State) conclude() {
	slices.SortStableFunc(s.Payments, func(a, b Payment) int { return cmp.Compare(a.Date, b.Date) })
	doubtful := s.With(CannotTell)
	switch {
	case !s.Reusable && len(s.With(Paid)) > 0:
		s.Status = Paid
	case s.Elsewhere != nil:
		s.Status = PaidElsewhere
	case s.Err != nil:
		s.Status = CannotTell
		s.Doubt = s.Err.Error()
	case !s.Reusable && len(doubtful) > 0:
		s.Status = CannotTell
		s.Doubt = doubtful[0].Doubt
	case s.Gone:
		s.Status = Deleted
	case s.Reusable:
		s.Status = Active
	default:
		s.Status = Unpaid
	}
}
