package simulation

import (
	"context"
	"slices"
	"time"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/operators"
)

// change has the owner add or edit an operator, which also forgives their wrong codes.
func (r *run) change(name string, isNew bool, edit func(*operators.Access)) error {
	apply := func(ctx context.Context, tx *database.Tx, actor operators.Operator) error {
		change, err := operators.Begin(ctx, tx, name, isNew)
		if err != nil {
			return err
		}
		edit(change.After)
		if err := change.Apply(ctx, tx, actor); err != nil {
			return err
		}
		return operators.SetMisses(ctx, tx, name, 0)
	}
	change := gate.Change{Operator: "owner", Action: "operators set", Needs: operators.AsAdmin, Apply: apply}
	return r.terminal.gate.Administer(context.Background(), change)
}

func (r *run) unlock(name string) error { return r.change(name, false, func(*operators.Access) {}) }

func (r *run) flipSwitch(name string) {
	enable := r.switchedOff[name]
	err := r.change(name, false, func(access *operators.Access) { access.Enabled = enable })
	if err == nil {
		r.switchedOff[name] = !enable
	}
}

func (r *run) switchEveryoneOn() {
	for _, name := range staff {
		if r.switchedOff[name] {
			r.flipSwitch(name)
		}
	}
}

// noteOperation ties a call to the operation that it has just committed.
func (r *run) noteOperation(call *attempt) {
	call.operation = r.column(`SELECT entry ->> 'operation' FROM audit_log
		WHERE entry ->> 'decision' = 'allowed' ORDER BY seq DESC LIMIT 1`)[0]
	r.writes = append(r.writes, call)
}

// ownerTidiesUp switches everyone on, and settles each unknown outcome at a quiet hour.
func (r *run) ownerTidiesUp() {
	r.readsFail.Store(false)
	r.switchEveryoneOn()
	defer r.noteSettled()
	if len(r.column("SELECT n FROM steps WHERE state IN ('pending', 'sending', 'unknown') LIMIT 1")) == 0 {
		return
	}
	r.must(r.tilopay.SetFar(sandbox.Far{}))
	defer func() { r.must(r.tilopay.SetFar(r.far)) }()
	time.Sleep(62 * time.Second)
	ctx := context.Background()
	r.must(r.terminal.gate.Settle(ctx))
	for _, id := range r.column("SELECT DISTINCT operation FROM steps WHERE state = 'unknown'") {
		_, err := r.terminal.gate.Resolve(ctx, "owner", id, 0, r.panelShows(id))
		if fault.Is(err, fault.InvalidArguments) { // The last look found it.
			continue
		}
		r.must(err)
		r.count("resolved by the owner")
	}
}

func (r *run) noteSettled() {
	r.noteTime()
	for _, call := range r.writes {
		if call.settledBy.IsZero() && !slices.Contains(r.active, call) {
			call.settledBy = r.furthest
		}
	}
}

// panelShows is the owner's look at Tilopay's panel. For a card or an order they do not
// look: the gate itself must find whatever happened there, so what stays unknown did not.
func (r *run) panelShows(operation string) bool {
	at := slices.IndexFunc(r.writes, func(call *attempt) bool { return call.operation == operation })
	return slices.ContainsFunc(r.writes[at].sent, func(s *sending) bool { return s.happened && !s.kind.needsCode() })
}
