package addr

import (
	"strings"
	"testing"
)

func TestFindIBANs(t *testing.T) {
	const local, foreign = "CR05015202001026284066", "GB82WEST12345698765432"
	for text, want := range map[string]string{
		"Pague a " + local + ".":                       local,
		"ibanCR 05.0152.0200.1026.2840.66 hoy":         local,
		"ＣＲ05-0152-0200\n1026 2840 66 2027":            local,
		"gb82 west 1234 5698 7654 32 o " + local:       foreign + " " + local,
		"CR05015202001026284067":                       "",
		"Factura No. 93 8601 1117 947":                 "",
		"SV01 Servicio de mantenimiento, TV55 Samsung": "",
	} {
		if got := strings.Join(FindIBANs(text), " "); got != want {
			t.Errorf("FindIBANs(%q) = %q, want %q", text, got, want)
		}
	}
}
