package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"tilopay-mcp/internal/base/money"
)

func bankTools() []hostedTool {
	return []hostedTool{
		{name: "baas_list_accounts", serve: (*request).listBankAccounts},
		{
			name:      "baas_list_movements",
			arguments: "account_id from to" + pagingArguments,
			serve:     (*request).listBankMovements,
		},
		{name: "baas_get_transfer", arguments: "!transfer_id", serve: (*request).getTransfer},
		{name: "banca_list_approvals", serve: (*request).listBankApprovals},
		{name: "baas_get_account_number", arguments: "!account_id", serve: (*request).accountNumber},
		{
			name:      "baas_send_transfer",
			arguments: "account_id !destination_iban !beneficiary_name !amount:number !currency description",
			write:     true,
			serve:     (*request).sendTransfer,
		},
		{
			name:      "baas_confirm_transfer",
			arguments: "!transfer_id !code",
			write:     true,
			serve:     (*request).confirmTransfer,
		},
		{
			name:      "banca_decide_approval",
			arguments: "!approval_id !decision:approve|reject !code",
			write:     true,
			serve:     (*request).decideApproval,
		},
	}
}

type bankAccount struct {
	serial         int
	currency, iban string
	// depositFee is what a deposit costs, and dualControl the least transfer that needs a second person.
	depositFee, dualControl money.Amount
}

func (a bankAccount) id() string { return "ACC-" + a.currency }

// bankAccounts are at a bank whose code, 999, is made up.
func bankAccounts() []bankAccount {
	return []bankAccount{
		{1, "CRC", "CR81099900000012345601", 500_00, 500_000_00},
		{2, "USD", "CR54099900000012345602", 1_00, 1000_00},
	}
}

// ownAccounts is empty for a commerce other than the gym.
func (r *request) ownAccounts() []bankAccount { return pick(r.server.Empty, nil, bankAccounts()) }

var errNoAccount = errors.New("account not found")

func (r *request) bankAccount(id string) (bankAccount, error) {
	if at := slices.IndexFunc(r.ownAccounts(), func(a bankAccount) bool { return a.id() == id }); at >= 0 {
		return r.ownAccounts()[at], nil
	}
	return bankAccount{}, errNoAccount
}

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

// balance returns what an account holds, and how much of that pending transfers have set aside.
func (r *request) balance(account bankAccount) (held, reserved money.Amount) {
	made, _ := r.payouts()
	for _, week := range made {
		held += pick(week.account == account, week.total(), 0)
	}
	for _, t := range r.Hosted.Transfers {
		switch status := t.status(r.now); {
		case t.Account != account.id():
		case status == paidOut:
			held -= t.Amount
		case status == wantsCode, status == wantsApproval:
			reserved += t.Amount
		}
	}
	return held, reserved
}

func (r *request) listBankAccounts() (object, error) {
	accounts := []object{}
	for _, account := range r.ownAccounts() {
		held, reserved := r.balance(account)
		accounts = append(accounts, object{
			"account_id": account.id(),
			"currency":   account.currency,
			"iban":       account.iban,
			"balance":    held,
			"available":  held - reserved,
		})
	}
	return object{"accounts": accounts}, nil
}

func (r *request) accountNumber() (object, error) {
	account, err := r.bankAccount(r.text("account_id"))
	return object{
		"account_id": account.id(),
		"currency":   account.currency,
		"iban":       account.iban,
		"holder":     BusinessName,
	}, err
}

func (r *request) listBankMovements() (object, error) {
	wanted := r.text("account_id")
	from := r.text("from")
	to := cmp.Or(r.text("to"), "9999-12-31")
	if _, err := r.bankAccount(wanted); wanted != "" && err != nil {
		return nil, err
	}
	for _, date := range []string{cmp.Or(from, to), to} {
		if _, err := time.Parse(time.DateOnly, date); err != nil {
			return nil, errors.New("invalid date: write from and to as YYYY-MM-DD")
		}
	}
	var rows []object
	for _, t := range slices.Backward(r.Hosted.Transfers) {
		row := t.wire(r.now)
		row["type"] = "transfer"
		row["amount"] = -t.Amount
		rows = append(rows, row)
	}
	made, _ := r.payouts()
	for _, week := range made {
		rows = append(rows, object{
			"type": "deposit", "settlement_id": week.id(), "account_id": week.account.id(), "amount": week.total(),
			"currency": week.account.currency, "status": paidOut, "date": timestamp(week.deposited()),
		})
	}
	date := func(row object) string { return row["date"].(string) }
	rows = slices.DeleteFunc(rows, func(row object) bool {
		return wanted != "" && row["account_id"] != wanted || date(row) < from || date(row)[:len(to)] > to
	})
	slices.SortStableFunc(rows, func(a, b object) int { return strings.Compare(date(b), date(a)) })
	return hostedPage(r, "movements", rows), nil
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
