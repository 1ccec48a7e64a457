package importer

import (
	"context"
	"strings"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/mail"
	"tilopay-mcp/internal/base/redact"
	"tilopay-mcp/internal/cli/importer/tabular"
	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/addressbook"
	"tilopay-mcp/tools/merchant/wallet"
)

const (
	nameTitles = "name,nombre,full name,nombre completo,nombre y apellido,nombre y apellidos,nombre del cliente,customer name,client name," +
		"contact name,nombre de contacto,first name,given name,nombres,primer nombre,cliente,customer,client,contacto,contact,titular,cardholder,razón social"
	emailTitles = "email,correo,correo electrónico,email address,dirección de correo electrónico,mail,email 1 value,customer email,correo del cliente,email del cliente"
	phoneTitles = "whatsapp,celular,móvil,mobile,mobile phone,cell,cell phone,cel,teléfono celular,teléfono móvil,número de celular," +
		"phone,teléfono,phone number,número de teléfono,telephone,tel,phone 1 value,teléfono 1,teléfono del cliente"
	maxName = 100
)

// personColumns are those of a name, whole or in parts.
func personColumns(required bool) []tabular.Column {
	return []tabular.Column{
		{Name: "name", Titles: nameTitles, Required: required},
		{Name: "last name", Titles: "last name,apellido,apellidos,surname,family name,primer apellido,apellido 1,apellido paterno"},
		{Name: "second last name", Titles: "segundo apellido,apellido 2,apellido materno"},
	}
}

// person joins the parts of a name, leaving out those that the first has already.
func (r *row) person(required bool) string {
	name := r.parsed("name", required, upTo(maxName))
	surnames := strings.TrimSpace(r.parsed("last name", false, upTo(maxName)) + " " + r.parsed("second last name", false, upTo(maxName)))
	if !strings.Contains(name, " "+surnames) {
		name = strings.TrimSpace(name + " " + surnames)
	}
	return name
}

func contacts() Kind {
	return Kind{
		Name: "contacts", Tool: "tilopay_save_contact", check: checkContacts,
		columns: append(personColumns(true),
			tabular.Column{Name: "phone", Titles: phoneTitles, Several: true}, tabular.Column{Name: "email", Titles: emailTitles, Several: true}),
	}
}

func checkContacts(ctx context.Context, env *tools.Env, im *Import) (err error) {
	if im.table.Title("phone") == "" && im.table.Title("email") == "" {
		return fault.New(fault.InvalidArguments, `the header has no column for a phone or an email; title one "phone", "teléfono", "email" or "correo"`)
	}
	phone := func(text string) (string, error) {
		return addressbook.Phone(strings.TrimSuffix(text, ".0"), env.Settings.Country) // A number that was saved as a decimal.
	}
	var save addressbook.Save
	for r := range im.rows {
		if r.text("phone") == "" && r.text("email") == "" {
			r.skip("it has no phone and no email")
			continue
		}
		contact := addressbook.Contact{Name: r.person(true), Phone: r.parsed("phone", false, phone), Email: r.parsed("email", false, mail.Address)}
		if redact.HasCardNumber(contact.Name) {
			r.problem("the name %v", wallet.ErrCardNumber)
		}
		save.Contacts = append(save.Contacts, contact)
		im.sample(struct {
			Name  string `json:"name"`
			Phone string `json:"phone,omitempty"`
			Email string `json:"email,omitempty"`
		}{contact.Name, contact.Phone, contact.Email})
	}
	im.Report.Saved, err = save.Count(ctx, env)
	im.atOnce(save)
	return err
}
