package confirm

import (
	"runtime"

	"tilopay-mcp/internal/base/lang"
)

// fitDialog shortens a text for the alerts of macOS and Windows, which do not scroll, and says where the rest is.
func fitDialog(body string) string {
	clipped := lang.Clip(body, 1500)
	if clipped == body || runtime.GOOS != "darwin" && runtime.GOOS != "windows" {
		return body
	}
	return clipped + "\n\nFalta texto. Léalo completo antes de aprobar / Cut short. Read it all before approving: " +
		"`tilopay-mcp codes`"
}
