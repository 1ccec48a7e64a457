package operators

import (
	"cmp"
	"strings"

	"tilopay-mcp/internal/base/lang"
)

var inNames = strings.NewReplacer(" ", "-", "'", "", "’", "")

// NameFrom turns a name as people write it into an operator's: Ana María is ana-maria.
func NameFrom(written string) string { return inNames.Replace(lang.Fold(written)) }

// FromFlag reads the value of --operator. A bundle's form passes on whatever was typed in it, and a blank too.
func FromFlag(typed string) string { return cmp.Or(NameFrom(typed), DefaultName) }
