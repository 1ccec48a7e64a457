// Package presets holds the answers that `setup` suggests.
package presets

import (
	"net"
	"net/url"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
)

// Country is one of those in which Tilopay's merchants are.
type Country struct {
	Code, Zone, Currency string
}

// CountryOf returns a country's usual time zone and currency, if they are known.
func CountryOf(code string) (Country, bool) {
	for _, country := range []Country{
		{"CR", "America/Costa_Rica", "CRC"}, {"PA", "America/Panama", "USD"}, {"GT", "America/Guatemala", "GTQ"},
		{"SV", "America/El_Salvador", "USD"}, {"HN", "America/Tegucigalpa", "HNL"}, {"NI", "America/Managua", "NIO"},
		{"DO", "America/Santo_Domingo", "DOP"},
	} {
		if strings.EqualFold(country.Code, code) {
			return country, true
		}
	}
	return Country{}, false
}

// Caps suggests what a small shop's assistant may move in one call and in one day. Both are zero for an unknown currency.
func Caps(currency string) (perCall, perDay money.Amount) {
	// Round figures of the order of USD 500. They are a starting point, not a rate of exchange.
	units := map[string]money.Amount{"USD": 500, "CRC": 250_000, "GTQ": 4000, "HNL": 12_500, "NIO": 18_000, "DOP": 30_000}[currency]
	return units * 100, units * 400
}

// MailProvider is a mail service that takes an app password over SMTP.
type MailProvider struct {
	Name, Host, Port string
	// Password says where to make the app password.
	Password lang.Text

	domains []string
}

// MailProviders lists the common ones.
func MailProviders() []MailProvider {
	return []MailProvider{
		{"Gmail", "smtp.gmail.com", "465", lang.T("myaccount.google.com/apppasswords (2-Step Verification must be on)",
			"myaccount.google.com/apppasswords (requiere la verificación en 2 pasos)"), []string{"gmail", "googlemail"}},
		{"Yahoo", "smtp.mail.yahoo.com", "465", lang.T("Yahoo's Account Security page", "la página Seguridad de la cuenta de Yahoo"), []string{"yahoo", "ymail"}},
		{"iCloud", "smtp.mail.me.com", "587", lang.T("appleid.apple.com, under Sign-In and Security",
			"appleid.apple.com, en Inicio de sesión y seguridad"), []string{"icloud", "me", "mac"}},
	}
}

// Serves reports whether an address is one of the provider's own.
func (p MailProvider) Serves(address string) bool {
	name, _, _ := strings.Cut(address[strings.LastIndexByte(address, '@')+1:], ".")
	return slices.Contains(p.domains, name)
}

// URL is the smtp_url of an account at the provider. Port 465 speaks TLS from the start.
func (p MailProvider) URL(user, password string) string {
	address := url.URL{Scheme: "smtp", Host: net.JoinHostPort(p.Host, p.Port)}
	if p.Port == "465" {
		address.Scheme = "smtps"
	}
	if user != "" {
		address.User = url.UserPassword(user, password)
	}
	return address.String()
}
