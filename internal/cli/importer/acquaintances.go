package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/nyaruka/phonenumbers"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/addressbook"
)

// acquaintances are the stored contacts that a file's rows may be, though a row
// has more of the name or less, or puts another of the person's phones first.
type acquaintances struct {
	byClue map[clue][]addressbook.Contact
	// claims gives, by a contact's id, the folded name of the rows that it is. It is never two people.
	claims map[string]string
}

// clue is the first word of a name, with a phone or an email.
type clue struct{ firstName, address string }

func firstName(name string) string { return cmp.Or(wholeWords(name)...) }

func readAcquaintances(ctx context.Context, env *tools.Env, people []listedPerson) (acquaintances, error) {
	var addresses []string
	for _, person := range people {
		addresses = append(addresses, person.addresses...)
		if local := asLocal(person.Phone, env.Settings.Country); local != "" {
			addresses = append(addresses, local)
		}
	}
	book := acquaintances{byClue: map[clue][]addressbook.Contact{}, claims: map[string]string{}}
	stored, err := addressbook.ReachedAt(ctx, env, addresses)
	if err != nil || len(stored) == 0 {
		return book, err
	}
	for _, contact := range stored {
		for _, address := range []string{contact.Phone, contact.Email} {
			key := clue{firstName(contact.Name), address}
			book.byClue[key] = append(book.byClue[key], contact)
		}
	}
	// A row with the very name has first claim: Ana Mora's phone may be her daughter Ana María Mora's too.
	for _, person := range people {
		book.noteWrongCountry(person, env.Settings.Country)
		name := lang.Fold(person.Name)
		for _, contact := range book.candidates(person) {
			if lang.Fold(contact.Name) == name {
				book.claims[contact.ID] = name
			}
		}
	}
	return book, nil
}

// asLocal gives a foreign number the usual country's code. It is empty for any other number.
func asLocal(phone, usualCountry string) string {
	usual := fmt.Sprint("+", phonenumbers.GetCountryCodeForRegion(usualCountry))
	if phone == "" || strings.HasPrefix(phone, usual) {
		return ""
	}
	number, err := phonenumbers.Parse(phone, usualCountry)
	if err != nil {
		return ""
	}
	return usual + phonenumbers.GetNationalSignificantNumber(number)
}

// noteWrongCountry points out a contact whose messages would reach a stranger, since an import overwrites nothing.
func (a acquaintances) noteWrongCountry(person listedPerson, usualCountry string) {
	local := asLocal(person.Phone, usualCountry)
	if local == "" {
		return
	}
	for _, stored := range a.byClue[clue{firstName(person.Name), local}] {
		person.row.remark("the contact %s (%s) has this row's phone under another country's code, %s; "+
			"if it is the same person, delete that contact",
			"el contacto %s (%s) tiene el teléfono de esta fila con el código de otro país, %s; "+
				"si es la misma persona, elimine ese contacto",
			lang.Quote(stored.Name), stored.ID, local)
	}
}

// maxCandidates keeps the work linear where thousands share a placeholder, such as the shop's own phone.
const maxCandidates = 20

func (a acquaintances) candidates(person listedPerson) (contacts []addressbook.Contact) {
	if len(a.byClue) == 0 {
		return nil
	}
	for _, word := range wholeWords(person.Name) { // A stored name may start with the surname.
		for _, address := range person.addresses {
			if sharing := a.byClue[clue{word, address}]; len(sharing) <= maxCandidates {
				contacts = append(contacts, sharing...)
			}
		}
	}
	return contacts
}

// asStored returns the person under the name, phone and email of the contact that they are, if there is one.
func (a acquaintances) asStored(person listedPerson) addressbook.Contact {
	name := lang.Fold(person.Name)
	candidates := a.candidates(person)
	for _, claim := range []string{name, ""} {
		for _, stored := range candidates {
			if a.claims[stored.ID] != claim || !person.couldBe(stored) {
				continue
			}
			a.claims[stored.ID] = name
			if lang.Fold(stored.Name) != name {
				person.row.remark("%s is taken for the contact %s, who has the same phone or email",
					"%s se toma por el contacto %s, que tiene el mismo teléfono o correo",
					lang.Quote(person.Name), lang.Quote(stored.Name))
			}
			return addressbook.Contact{
				Name:  stored.Name,
				Phone: cmp.Or(stored.Phone, person.Phone),
				Email: cmp.Or(stored.Email, person.Email),
			}
		}
	}
	return person.Contact
}

// couldBe reports whether one's name is part of the other's, and no phone or email tells them apart.
func (p listedPerson) couldBe(stored addressbook.Contact) bool {
	agrees := func(theirs, own string) bool {
		return theirs == "" || own == "" || slices.Contains(p.addresses, theirs)
	}
	alike := hasWords(p.Name, stored.Name) || hasWords(stored.Name, p.Name)
	return alike && agrees(stored.Phone, p.Phone) && agrees(stored.Email, p.Email)
}
