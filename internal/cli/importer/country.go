package importer

import (
	"maps"
	"strconv"
	"strings"
	"sync"

	"github.com/nyaruka/phonenumbers"
	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"tilopay-mcp/internal/cli/importer/tabular"
)

// countryCode returns the two letters of a country given by code, calling code or name. It is empty if there is none.
func countryCode(text string) string { return countries()[countryKey(text)] }

func countryKey(text string) string {
	if len(text) == 2 { // DE and LA are codes, not filler words.
		return strings.ToLower(text)
	}
	name, _, _ := strings.Cut(text, " (") // As in "Costa Rica (+506)".
	return strings.Join(tabular.Words(name), "")
}

var countries = sync.OnceValue(func() map[string]string {
	byKey := maps.Clone(known().Words.Countries)
	for code := range phonenumbers.GetSupportedRegions() {
		region, err := language.ParseRegion(code)
		if err != nil {
			continue
		}
		byKey[strings.ToLower(code)] = code
		byKey[strings.ToLower(region.ISO3())] = code
		byKey[countryKey(display.English.Regions().Name(region))] = code
		byKey[countryKey(display.Spanish.Regions().Name(region))] = code
		calling := phonenumbers.GetCountryCodeForRegion(code)
		byKey[strconv.Itoa(calling)] = phonenumbers.GetRegionCodeForCountryCode(calling)
	}
	delete(byKey, "")
	return byKey
})
