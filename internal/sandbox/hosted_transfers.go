package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"tilopay-mcp/internal/base/money"
)

// The statuses of a transfer.
const (
	wantsCode     = "pending_code"
	wantsApproval = "pending_approval"
	paidOut       = "completed"
)

type bankTransfer struct {
	Serial                     int
	Account, IBAN, Name, Words string
	money.Money
	Status  string
	Created time.Time
	// Code is the one that the bank has emailed, and Until is when it ends.
	Code  string
	Until time.Time
}

func (t *bankTransfer) id() string         { return "TR-" + strconv.Itoa(t.Serial) }
func (t *bankTransfer) approvalID() string { return "AP-" + strconv.Itoa(t.Serial) }

func (t *bankTransfer) status(now time.Time) string {
	return pick(t.Code != "" && !now.Before(t.Until), "expired", t.Status)
}

func (t *bankTransfer) await(status string, until time.Time) {
	t.Status = status
	t.Code = fmt.Sprintf("%06d", rand.IntN(1_000_000))
	t.Until = until
}

// wire has the whole IBAN, as a careless server's would.
func (t *bankTransfer) wire(now time.Time) object {
	return object{
		"transfer_id":      t.id(),
		"account_id":       t.Account,
		"destination_iban": t.IBAN,
		"beneficiary_name": t.Name,
		"description":      t.Words,
		"amount":           t.Amount, "currency": t.Currency, "status": t.status(now), "date": timestamp(t.Created),
	}
}

func (r *request) findTransfer(id string, name func(*bankTransfer) string) (*bankTransfer, error) {
	for i := range r.Hosted.Transfers {
		if t := &r.Hosted.Transfers[i]; name(t) == id {
			return t, nil
		}
	}
	return nil, errors.New("transfer not found")
}

func (r *request) getTransfer() (object, error) {
	t, err := r.findTransfer(r.text("transfer_id"), (*bankTransfer).id)
	if err != nil {
		return nil, err
	}
	return t.wire(r.now), nil
}

func (r *request) listBankApprovals() (object, error) {
	approvals := []object{}
	for _, t := range r.Hosted.Transfers {
		if t.status(r.now) == wantsApproval {
			row := t.wire(r.now)
			row["approval_id"] = t.approvalID()
			approvals = append(approvals, row)
		}
	}
	return object{"approvals": approvals}, nil
}

func (r *request) sendTransfer() (object, error) {
	account, err := r.bankAccount(cmp.Or(r.text("account_id"), bankAccount{currency: r.text("currency")}.id()))
	if err != nil {
		return nil, err
	}
	amount, _ := r.amount("amount") // What cannot be read is zero.
	switch held, reserved := r.balance(account); {
	case amount <= 0 || r.lacks("destination_iban", "beneficiary_name"):
		return nil, errors.New("an amount, an IBAN and a beneficiary are required")
	case account.currency != r.text("currency"):
		return nil, errors.New("invalid currency for this account")
	case amount > held-reserved:
		return nil, errors.New("insufficient funds")
	}
	t := bankTransfer{
		Serial:  1001 + len(r.Hosted.Transfers),
		Account: account.id(),
		IBAN:    r.text("destination_iban"),
		Name:    r.text("beneficiary_name"),
		Words:   r.text("description"), Money: money.Money{Amount: amount, Currency: account.currency}, Created: r.now,
	}
	t.await(wantsCode, r.now.Add(10*time.Minute))
	r.Hosted.Transfers = append(r.Hosted.Transfers, t)
	return t.wire(r.now), nil
}

// redeem spends the code of the transfer that an argument names, if it has the status given.
func (r *request) redeem(argument string, name func(*bankTransfer) string, status string) (*bankTransfer, error) {
	t, err := r.findTransfer(r.text(argument), name)
	switch {
	case err != nil:
		return nil, err
	case t.status(r.now) != status:
		return nil, errors.New("invalid request: the transfer is " + t.status(r.now))
	case t.Code != r.text("code"):
		return nil, errors.New("incorrect code")
	}
	t.Code = ""
	return t, nil
}

func (r *request) confirmTransfer() (object, error) {
	t, err := r.redeem("transfer_id", (*bankTransfer).id, wantsCode)
	if err != nil {
		return nil, err
	}
	account, err := r.bankAccount(t.Account)
	t.Status = paidOut
	if t.Amount >= account.dualControl {
		t.await(wantsApproval, r.now.Add(day))
	}
	return t.wire(r.now), err
}

func (r *request) decideApproval() (object, error) {
	t, err := r.redeem("approval_id", (*bankTransfer).approvalID, wantsApproval)
	if err != nil {
		return nil, err
	}
	t.Status = pick(r.text("decision") == "approve", paidOut, "rejected")
	return t.wire(r.now), nil
}

// BankCode is a code that the bank would have emailed.
type BankCode struct {
	// ID is that of the transfer or, if Approval is set, of its approval.
	ID       string
	Approval bool
	Code     string
	Until    time.Time
	money.Money
	Beneficiary string
}

// BankCodes lists the codes that can still be used, newest first.
func (s *Server) BankCodes() (codes []BankCode, err error) {
	err = s.with(false, func(r *request) {
		for _, t := range slices.Backward(r.Hosted.Transfers) {
			approval := t.Status == wantsApproval
			if t.Code != "" && r.now.Before(t.Until) {
				codes = append(codes,
					BankCode{pick(approval, t.approvalID(), t.id()), approval, t.Code, t.Until, t.Money, t.Name})
			}
		}
	})
	return codes, err
}
