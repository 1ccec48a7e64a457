package hosted

import (
	"slices"
	"strings"

	"tilopay-mcp/internal/base/jsontree"
)

// The tools whose arguments or results this program has to understand, by our names.
const (
	ListSettlements        = "tilopay_settlements_list"
	SettlementTransactions = "tilopay_settlement_transactions"
	ListInvoices           = "tilopay_billing_list"
	ListMovements          = "baas_list_movements"
	GetTransfer            = "baas_get_transfer"
	ListApprovals          = "banca_list_approvals"
	GetAccountNumber       = "baas_get_account_number"
	SendTransfer           = "baas_send_transfer"
	ConfirmTransfer        = "baas_confirm_transfer"
	DecideApproval         = "banca_decide_approval"
	ListCoupons            = "tilopay_recurring_list_coupons"
	CreateCoupon           = "tilopay_recurring_create_coupon"
	DeleteCoupon           = "tilopay_recurring_delete_coupon"
)

// Role is what an argument means to this program, whatever the server calls it.
type Role string

// The roles. An amount is in whole units, or else in Cents.
const (
	Amount      Role = "amount"
	Cents       Role = "cents"
	CurrencyArg Role = "currency"
	IBAN        Role = "iban"
	Beneficiary Role = "beneficiary"
	Account     Role = "account"
	ID          Role = "id"
	Decision    Role = "decision"
	Coupon      Role = "coupon"
	Plan        Role = "plan"
	BankCode    Role = "code"
	// RemoteToken and RemoteCode complete a confirmation that the server asks for itself.
	RemoteToken Role = "confirmation_token"
	RemoteCode  Role = "confirmation_code"
	// Key is the server's idempotency key, which the relay chooses.
	Key Role = "key"

	confirmRole Role = "confirm"
	limitRole   Role = "limit"
	pageRole    Role = "page"
	offsetRole  Role = "offset"
	cursorRole  Role = "cursor"
)

// MaxProof is the longest token of the server's that can be passed back to it.
const MaxProof = 1000

// Secret reports whether the role's value must not be stored.
func (r Role) Secret() bool { return r == BankCode || r == RemoteToken || r == RemoteCode }

// Hidden reports whether the relay fills the role in itself.
func (r Role) Hidden() bool {
	return slices.Contains([]Role{Key, confirmRole, limitRole, pageRole, offsetRole, cursorRole}, r)
}

// roleSpec is a role, and the names that its argument is likely to have, best first.
type roleSpec struct {
	role  Role
	usual string
	// needed roles are those without which the tool cannot be guarded.
	needed bool
}

// codeNames can only mean a one-time code, whichever tool takes or returns them.
const codeNames = "otp otp_code verification_code confirmation_code"

func roleSpecs(want Want) []roleSpec {
	const transferIDs = "transfer_id id_transfer pending_transfer_id payment_id operation_id id"
	const accounts = "account_id source_account_id from_account_id source_account from_account account cuenta_origen"
	const beneficiaries = "beneficiary_name beneficiary recipient_name destination_name to_name beneficiario name"
	account := roleSpec{Account, accounts, false}
	code := roleSpec{BankCode, "code " + codeNames + " codigo", true}
	plan := roleSpec{Plan, "plan_id id_plan", false}
	all := map[string][]roleSpec{
		SettlementTransactions: {{ID, "settlement_id liquidation_id id", true}},
		ListMovements:          {account},
		GetAccountNumber:       {account},
		GetTransfer:            {{ID, transferIDs, true}},
		ConfirmTransfer:        {{ID, transferIDs, true}, code},
		DecideApproval: {
			{ID, "approval_id request_id " + transferIDs, true},
			{Decision, "decision action approve approved accion", true},
			code,
		},
		ListCoupons:  {plan},
		CreateCoupon: {{Coupon, "code coupon_code coupon codigo", false}, plan},
		DeleteCoupon: {{ID, "coupon_id id_coupon id code coupon_code coupon", true}, plan},
		SendTransfer: {
			{Cents, "amount_cents amount_in_cents amount_minor", false},
			{Amount, "amount monto", true},
			{CurrencyArg, "currency currency_code moneda", true},
			{IBAN, "destination_iban to_iban beneficiary_iban recipient_iban iban_destino destination_account " +
				"to_account cuenta_destino destination iban", true},
			{Beneficiary, beneficiaries, false},
			account,
		},
	}[want.Name]
	all = append(all, roleSpec{RemoteToken, "confirmation_token", false}, roleSpec{RemoteCode, codeNames, false})
	if want.Write {
		all = append(all, roleSpec{Key, "idempotency_key", false})
	}
	if want.Approved {
		all = append(all, roleSpec{confirmRole, "confirm confirmed", false})
	}
	if want.Paged {
		all = append(all, roleSpec{limitRole, "limit per_page page_size", false}, roleSpec{pageRole, "page", false},
			roleSpec{offsetRole, "offset skip", false}, roleSpec{cursorRole, "cursor", false})
	}
	return all
}

// find returns the argument, among those with no role yet, that has the likeliest name.
func (c roleSpec) find(args []Arg) int {
	for name := range strings.FieldsSeq(c.usual) {
		at := slices.IndexFunc(args, func(arg Arg) bool {
			return arg.Role == "" && jsontree.SameKey(arg.Remote, name) && c.fits(arg)
		})
		// A whole number called "amount" could be in either unit, and a wrong guess is a hundredfold mistake.
		if at >= 0 && (c.role != Amount || args[at].Type != "integer") {
			return at
		}
	}
	return -1
}

// names reports whether a name is one of the role's usual ones.
func (c roleSpec) names(name string) bool {
	return slices.ContainsFunc(strings.Fields(c.usual), func(usual string) bool {
		return jsontree.SameKey(usual, name)
	})
}

func (c roleSpec) fits(arg Arg) bool {
	switch arg.Type {
	case "boolean":
		return c.role == confirmRole || c.role == Decision && strings.HasPrefix(arg.Remote, "approve")
	case "string":
		return c.role != confirmRole
	case "integer", "number":
		return !slices.Contains([]Role{confirmRole, CurrencyArg, IBAN, Decision, Key}, c.role)
	}
	return false
}
