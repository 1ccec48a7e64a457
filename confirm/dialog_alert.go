package confirm

import "tilopay-mcp/internal/base/lang"

// fitAlert shortens a text for the alerts of macOS and Windows, which do not scroll, and says where the rest is.
func fitAlert(body string) string {
	if clipped := lang.Clip(body, 1500); clipped != body {
		return clipped + "\n\nFalta texto. Léalo completo antes de aprobar / Cut short. Read it all before approving: tilopay-mcp codes"
	}
	return body
}
