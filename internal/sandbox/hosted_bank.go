package sandbox

import (
	"cmp"
	"errors"
	"slices"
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
