package importer

import (
	"context"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/mail"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/internal/cli/importer/tabular"
	"tilopay-mcp/internal/state/operators"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/addressbook"
	"tilopay-mcp/tools/merchant/wallet"
)

func cards() Kind {
	return Kind{
		Name:    "cards",
		Tool:    "tilopay_request_saved_card",
		check:   checkCards,
		columns: func() []tabular.Column { return slices.Concat(known().Person, known().Cards) },
		hint:    ". Cards are imported by the tokens that Tilopay issued, never by a full card number",
		secret:  true,
	}
}

type sampleCard struct{ wallet.Card }

func (c sampleCard) Cells(lang.Language) []string { return []string{c.Name, c.Email, c.Brand, c.Last4} }

func checkCards(ctx context.Context, env *tools.Env, im *Import) error {
	var keep keepCards
	owners := map[string]string{}
	for r := range im.rows {
		key := r.card(env)
		if r.bad {
			continue
		}
		owner, seen := owners[key.Handle]
		if !seen {
			kept, _, err := wallet.Get(ctx, env, key.Handle)
			if err != nil {
				return err
			}
			owner = kept.Email
		}
		switch owner {
		case "":
			keep.Keys = append(keep.Keys, key)
			owners[key.Handle] = key.Email
			im.Report.Added++
			im.sample(sampleCard{key.Card})
		case key.Email:
			im.Report.Unchanged++
		default:
			r.problem("that token belongs to %s already; correct the email, or remove that card first",
				"ese token ya pertenece a %s; corrija el correo, o elimine antes esa tarjeta",
				lang.Quote(owner))
		}
	}
	for part := range slices.Chunk(keep.Keys, localPartSize) {
		im.addLocalPart(keepCards{Keys: part})
	}
	return nil
}

// refuseAnyCardNumber looks in every column, read or not.
func (r *row) refuseAnyCardNumber() {
	at := slices.IndexFunc(r.Cells(), func(cell tabular.Cell) bool { return redact.HasCardNumber(cell.Text) })
	if at >= 0 {
		r.problem("the value in column %d %s", "el valor de la columna %d %s", at+1, holdsCardNumber)
	}
}

func (r *row) card(env *tools.Env) (key wallet.Key) {
	r.refuseAnyCardNumber()
	if r.bad {
		return key
	}
	email := r.parsed("email", true, mail.Address)
	key.Token = r.parsed("token", true, func(token string) (_ string, err error) {
		if _, exponent, _ := strings.Cut(strings.ToUpper(token), "E+"); exponent != "" && len(exponent) <= 2 {
			return "", lang.Errorf("was turned into a rounded number by a spreadsheet; export it again as text. "+
				"A full card number is never accepted",
				"quedó como un número redondeado por la hoja de cálculo; expórtelo de nuevo como texto. Nunca "+
					"se acepta un número de tarjeta completo")
		}
		key.Card, err = wallet.New(env.Caller, email, token)
		return token, err
	})
	key.Name = r.shortened("name", r.person(), maxName)
	key.Brand = r.parsed("brand", false, upTo(30))
	key.Last4 = r.parsed("last four digits", false, lastFour)
	return key
}

// lastFour takes off any mask, and puts back the zeros that a spreadsheet drops.
func lastFour(text string) (string, error) {
	digits := strings.TrimSuffix(text, ".0")
	digits = strings.TrimSpace(digits[len(strings.TrimRight(digits, "0123456789 ")):])
	if digits == "" || len(digits) > 4 || strings.Contains(digits, " ") {
		return "", lang.Errorf("must be four digits at most",
			"debe tener cuatro dígitos como máximo")
	}
	return strings.Repeat("0", 4-len(digits)) + digits, nil
}

// keepCards is the effect of adding cards to the wallet.
type keepCards struct {
	Keys []wallet.Key `json:"keys"`
}

func (keepCards) Kind() string { return "card.import" }

func (keepCards) Needs() tools.Needs { return tools.Needs{Scope: operators.Write} }

func (k keepCards) Apply(ctx context.Context, tx *tools.Tx) (any, error) {
	for _, key := range k.Keys {
		if err := wallet.Keep(ctx, tx, key); err != nil {
			return nil, err
		}
	}
	return addressbook.Saved{Added: len(k.Keys)}, nil
}
