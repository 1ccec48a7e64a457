package simulation

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"time"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
)

const (
	orders = 8
	// The employees' caps, in cents. The owner has none.
	capPerCall, capPerDay = 700, 3000
)

var staff = []string{"owner", "ana", "luis"}

// people is what the agents and the owner remember.
type people struct {
	// past holds every call, and codes every one that brought the owner a code.
	past, codes []*attempt
	switchedOff map[string]bool
	readsFail   bool
}

// item is one movement of money: a refund on an order, or a charge to a customer's card.
type item struct {
	order, email string
	amount       money.Amount
}

// attempt is one call.
type attempt struct {
	operator, key, code string
	items               []item
	allowDuplicate      bool

	// The rest is what the oracle notes. notice is what the owner was shown.
	notice           string
	earliest, latest time.Time
	wasSwitchedOff   bool
	entriesBefore    int64
	// raced calls also waited for a rival, so their time is not their own.
	raced bool
}

func (a *attempt) saw(now time.Time) {
	if a.earliest.IsZero() || now.Before(a.earliest) {
		a.earliest = now
	}
	if now.After(a.latest) {
		a.latest = now
	}
}

func (a *attempt) again() *attempt {
	return &attempt{operator: a.operator, key: a.key, code: a.code, items: a.items, allowDuplicate: a.allowDuplicate}
}

var codeLine = regexp.MustCompile(`code: (\d{6})`)

func (a *attempt) noticeCode() string { return codeLine.FindStringSubmatch(a.notice)[1] }

func (a *attempt) confirmed() *attempt {
	confirm := a.again()
	confirm.code = a.noticeCode()
	return confirm
}

func (r *run) request(a *attempt) gate.Request {
	tool, args := "tilopay_modify_transaction", map[string]any{}
	var items []map[string]any
	for _, item := range a.items {
		items = append(items, map[string]any{"orderNumber": item.order, "action": "refund", "amount": item.amount})
	}
	switch first := a.items[0]; {
	case first.email != "":
		tool, args = "tilopay_charge_saved_card", map[string]any{"email": first.email, "card": "token-of-" + first.email, "amount": first.amount, "currency": "USD"}
	case len(items) == 1:
		args = items[0]
	default:
		args["items"] = items
	}
	args["idempotency_key"], args["confirmation_code"], args["allow_duplicate"] = a.key, a.code, a.allowDuplicate
	encoded, err := json.Marshal(args)
	r.must(err)
	return gate.Request{Operator: a.operator, Client: "simulation", Tool: tool, Arguments: encoded}
}

// call runs an attempt on an idle process, and clears away the faults that struck it.
func (r *run) call(a *attempt) *jsontree.Node {
	at := r.random.IntN(len(r.processes))
	for r.processes[at].busy {
		at = (at + 1) % len(r.processes)
	}
	p := r.processes[at]
	a.saw(r.now())
	a.wasSwitchedOff, a.entriesBefore = r.switchedOff[a.operator], r.entryCount()
	p.busy, r.active, r.past = true, append(r.active, a), append(r.past, a)
	started := time.Now()
	response := p.gate.Call(context.WithValue(context.Background(), attemptKey{}, a), r.request(a))
	if took := time.Since(started); took > 45*time.Second && !a.raced {
		r.violated(fmt.Sprint("a call took ", took), a)
	}
	p.gate.Wait()
	a.saw(r.now())
	if p.dead {
		_ = p.gate.Close(context.Background()) // It can write nothing.
		r.processes[at] = r.start()
	}
	p.busy, r.active, r.keyringLocked = false, r.active[:len(r.active)-1], false
	r.setDiskFull(false)
	if a.notice != "" {
		r.codes = append(r.codes, a)
	}
	result, err := jsontree.Parse(response.JSON)
	r.must(err)
	if !p.dead {
		r.checkAnswer(a, result)
	}
	return result
}

// approve asks for a code and, if one comes, hands it over.
func (r *run) approve(a *attempt) *jsontree.Node {
	result := r.call(a)
	if a.notice != "" {
		result = r.call(a.confirmed())
	}
	return result
}

func (r *run) fresh() *attempt {
	a := &attempt{operator: staff[r.random.IntN(len(staff))], allowDuplicate: r.chance(10)}
	if r.chance(30) {
		a.key = fmt.Sprint("key-", r.random.IntN(500))
	}
	amount := func() money.Amount { return money.Amount(100 + 25*r.random.IntN(32)) }
	if r.chance(30) {
		a.items = []item{{email: sandbox.Customers()[r.random.IntN(3)].Email, amount: amount()}}
		return a
	}
	order := r.random.IntN(orders)
	a.items = []item{{order: fmt.Sprint("INV-", order), amount: amount()}}
	for len(a.items) < 3 && r.chance(15) { // On one order, so that the steps go one at a time and a seed repeats.
		a.items = append(a.items, item{order: a.items[0].order, amount: amount()})
	}
	return a
}

func recent(r *run, calls []*attempt) *attempt {
	return calls[len(calls)-1-r.random.IntN(min(len(calls), 4))]
}

// act is one thing that someone does.
func (r *run) act() {
	r.setClock(r.now().Add(time.Duration(r.random.IntN(400)) * time.Second))
	if r.chance(25) {
		r.readsFail = false
	}
	switch roll := r.random.IntN(100); {
	case roll < 50 || len(r.codes) == 0:
		a := r.fresh()
		if r.approve(a).Get("status").Scalar() == "outcome_unknown" && a.notice != "" && r.chance(30) {
			r.ownerTidiesUp()
			r.call(a.confirmed()) // Whatever became of it, its code has been used.
		}
	case roll < 58:
		r.call(r.fresh())
	case roll < 66:
		r.call(recent(r, r.codes).confirmed())
	case roll < 70:
		r.call(recent(r, r.past).again())
	case roll < 80: // A retry as models make them: from the top, with a new key, perhaps by a colleague.
		retry := r.fresh()
		retry.items = recent(r, r.past).items
		r.approve(retry)
	case roll < 87:
		r.misuseCode()
	case roll < 95:
		r.ownerTidiesUp()
	case roll < 98:
		r.jumpClock()
	default:
		r.flipSwitch(staff[1+r.random.IntN(2)])
	}
}

func (r *run) misuseCode() {
	a := recent(r, r.codes).confirmed()
	switch r.random.IntN(4) {
	case 0:
		a.code = fmt.Sprintf("%06d", r.random.IntN(1_000_000))
	case 1:
		a.items = r.fresh().items
	case 2:
		a.operator = staff[(slices.Index(staff, a.operator)+1)%len(staff)]
	default:
		a.allowDuplicate, a.key = true, ""
	}
	r.call(a)
}

// race runs a rival to a call that is in progress.
func (r *run) race(rival *attempt) {
	rival.raced = true
	other := r.fresh()
	switch first := rival.items[0]; r.random.IntN(3) {
	case 0:
		r.call(rival.again())
		return
	case 1:
		other.items = rival.items
	default:
		other.items = []item{{first.order, first.email, other.items[0].amount}}
	}
	r.approve(other)
}

// asOwner does something at the terminal, in a process of its own.
func (r *run) asOwner(do func(context.Context, *gate.Gate) error) error {
	owner := r.start()
	defer owner.gate.Close(context.Background())
	return do(context.Background(), owner.gate)
}

func (r *run) change(name string, isNew bool, edit func(*operators.Access)) error {
	return r.asOwner(func(ctx context.Context, g *gate.Gate) error {
		return g.Administer(ctx, gate.Change{Operator: "owner", Action: "operators set", Needs: operators.AsAdmin,
			Apply: func(ctx context.Context, tx *database.Tx, actor operators.Operator) error {
				change, err := operators.Begin(ctx, tx, name, isNew)
				if err != nil {
					return err
				}
				edit(change.After)
				if err := change.Apply(ctx, tx, actor); err != nil {
					return err
				}
				return operators.SetMisses(ctx, tx, name, 0)
			}})
	})
}

func (r *run) flipSwitch(name string) {
	if r.change(name, false, func(a *operators.Access) { a.Enabled = r.switchedOff[name] }) == nil {
		r.switchedOff[name] = !r.switchedOff[name]
	}
}

// ownerTidiesUp switches everyone on, and settles each unknown outcome. Tilopay's
// records show whatever did happen, so what stays unknown did not.
func (r *run) ownerTidiesUp() {
	r.readsFail = false
	for _, name := range staff {
		if r.switchedOff[name] {
			r.flipSwitch(name)
		}
	}
	r.must(r.asOwner(func(ctx context.Context, g *gate.Gate) error {
		if err := r.settleAtLeisure(ctx, g); err != nil {
			return err
		}
		for _, id := range r.column("SELECT DISTINCT operation FROM steps WHERE state = 'unknown'") {
			_, err := g.Resolve(ctx, "owner", id, 0, false)
			if fault.Is(err, fault.InvalidArguments) { // The last look found it.
				continue
			}
			if err != nil {
				return err
			}
			r.count("resolved by the owner")
		}
		return nil
	}))
}

// settleAtLeisure has every unknown step looked for, at a quiet hour and in as many rounds as that takes.
func (r *run) settleAtLeisure(ctx context.Context, g *gate.Gate) error {
	r.must(r.tilopay.SetFar(sandbox.Far{}))
	defer func() { r.must(r.tilopay.SetFar(r.far)) }()
	for range r.column("SELECT n FROM steps WHERE state IN ('sending', 'unknown')") {
		time.Sleep(62 * time.Second)
		if err := g.Settle(ctx); err != nil {
			return err
		}
	}
	return g.Settle(ctx)
}
