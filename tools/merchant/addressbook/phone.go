package addressbook

import "tilopay-mcp/internal/base/phone"

// Phone returns a number in E.164.
func Phone(text, country string) (string, error) {
	number, err := phone.Parse(text, country)
	return number.E164, err
}
