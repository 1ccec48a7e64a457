package setup

import (
	"net"
	"net/url"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/lang"
)

// mailProvider is a mail service that takes an app password over SMTP.
type mailProvider struct {
	name, host, port string
	// domains are the first labels of its own addresses' domains.
	domains []string
	// passwordPage says where to make the app password.
	passwordPage lang.Text
}

func mailProviders() []mailProvider {
	return []mailProvider{
		{
			name: "Gmail", host: "smtp.gmail.com", port: "465", domains: []string{"gmail", "googlemail"},
			passwordPage: lang.T("myaccount.google.com/apppasswords (2-Step Verification must be on)",
				"myaccount.google.com/apppasswords (requiere la verificación en 2 pasos)"),
		},
		{
			name: "Yahoo", host: "smtp.mail.yahoo.com", port: "465", domains: []string{"yahoo", "ymail"},
			passwordPage: lang.T("Yahoo's Account Security page", "la página Seguridad de la cuenta de Yahoo"),
		},
		{
			name: "iCloud", host: "smtp.mail.me.com", port: "587", domains: []string{"icloud", "me", "mac"},
			passwordPage: lang.T("appleid.apple.com, under Sign-In and Security",
				"appleid.apple.com, en Inicio de sesión y seguridad"),
		},
	}
}

// serves reports whether an address is one of the provider's own.
func (p mailProvider) serves(address string) bool {
	domain := address[strings.LastIndexByte(address, '@')+1:]
	name, _, _ := strings.Cut(domain, ".")
	return slices.Contains(p.domains, name)
}

// url is the smtp_url of an account at the provider. Port 465 speaks TLS from the start.
func (p mailProvider) url(user, password string) string {
	address := url.URL{Scheme: "smtp", Host: net.JoinHostPort(p.host, p.port)}
	if p.port == "465" {
		address.Scheme = "smtps"
	}
	if user != "" {
		address.User = url.UserPassword(user, password)
	}
	return address.String()
}
