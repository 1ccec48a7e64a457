package operators

import (
	"cmp"
	"strings"
)

// FromFlag reads the value of --operator. A bundle's form passes on whatever was typed in it, and a blank too.
func FromFlag(typed string) string {
	return cmp.Or(strings.ToLower(strings.TrimSpace(typed)), DefaultName)
}
