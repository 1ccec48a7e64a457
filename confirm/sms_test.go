package confirm_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"tilopay-mcp/confirm"
	"tilopay-mcp/internal/base/redact"
)

func TestTwiliosReasonComesWithoutTheCodeOrThePhone(t *testing.T) {
	for reply, want := range map[string]string{
		`{"code": 21608, "message": "The number +50688887777 is unverified.\nBody: 123456", "status": 400}`: fmt.Sprintf(
			`HTTP 400 from Twilio, error 21608: "The number +%s is unverified. Body: %[1]s"`, redact.Mark),
		"<html>123456</html>": "HTTP 400 from Twilio",
	} {
		twilio := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, reply, http.StatusBadRequest)
		}))
		defer twilio.Close()
		owner := confirm.Destinations{OwnerPhone: "+50688887777", Twilio: confirm.Twilio{URL: twilio.URL}}
		if err := owner.Text(t.Context(), confirm.Notice{Code: "123456"}); fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
