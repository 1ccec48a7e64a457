package confirm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"tilopay-mcp/internal/base/addr"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/redact"
)

// Twilio is the account that sends high-risk codes by text message as well.
type Twilio struct {
	SID   string `json:"twilio_sid,omitempty"`
	Token string `json:"twilio_token,omitempty"`
	From  string `json:"twilio_from,omitempty"`
	// URL replaces https://api.twilio.com.
	URL string `json:"twilio_url,omitempty"`
}

func (t Twilio) base() string {
	return strings.TrimSuffix(cmp.Or(t.URL, "https://api.twilio.com"), "/")
}

func (t Twilio) check() error {
	if t.SID == "" || t.Token == "" || t.From == "" {
		return errors.New("owner_phone needs twilio_sid, twilio_token and twilio_from too")
	}
	if _, err := addr.SecureURL(t.base()); err != nil {
		return fmt.Errorf("twilio_url %w", err)
	}
	return nil
}

// Text sends a notice to the owner's phone through Twilio's Messages API.
func (d Destinations) Text(ctx context.Context, notice Notice) error {
	ctx, cancel := context.WithTimeout(ctx, 8*time.Second)
	defer cancel()
	form := url.Values{"To": {d.OwnerPhone}, "From": {d.From}, "Body": {notice.Brief()}}
	address := d.base() + "/2010-04-01/Accounts/" + url.PathEscape(d.SID) + "/Messages.json"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(form.Encode()))
	if err != nil {
		return errors.New("twilio_url is not a web address")
	}
	request.SetBasicAuth(d.SID, d.Token)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	// A transport follows no redirects, and its errors quote neither the address nor the body, which holds the code.
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return fmt.Errorf("reach Twilio: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return d.refusal(response, notice)
	}
	return nil
}

// refusal gives Twilio's reason. The agent reads it, so the code and the owner's phone are taken out.
func (d Destinations) refusal(response *http.Response, notice Notice) error {
	var reason struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	}
	if json.NewDecoder(io.LimitReader(response.Body, 16<<10)).Decode(&reason) != nil || reason.Message == "" {
		return fmt.Errorf("HTTP %d from Twilio", response.StatusCode)
	}
	hide := strings.NewReplacer(strings.TrimPrefix(d.OwnerPhone, "+"), redact.Mark, notice.Code, redact.Mark)
	message := lang.Clip(hide.Replace(lang.OneLine(reason.Message)), 300)
	return fmt.Errorf("HTTP %d from Twilio, error %d: %s", response.StatusCode, reason.Code, lang.Quote(message))
}
