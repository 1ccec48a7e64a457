package sandbox

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

var noon = time.Date(2027, time.March, 17, 12, 0, 0, 0, zone)

func post(s *Server, endpoint, fields string) *httptest.ResponseRecorder {
	body := strings.NewReader(`{"key":"` + Key + `",` + fields + `}`)
	request := httptest.NewRequest(http.MethodPost, "/api/v1/"+endpoint, body)
	request.Header.Set("Authorization", "bearer "+s.token())
	recorder := httptest.NewRecorder()
	s.ServeHTTP(recorder, request)
	return recorder
}

func TestTheLimitRefusesUntilTheMinuteIsOver(t *testing.T) {
	now := noon
	s := New(Options{Now: func() time.Time { return now }, Empty: true})
	if err := s.SetFar(Far{PerMinute: 2, Refusal: RefuseHTML}); err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"", "", "20", ""} {
		reply := post(s, "consult", `"orderNumber":"1"`)
		refused := reply.Code == http.StatusTooManyRequests
		isJSON := json.Valid(reply.Body.Bytes())
		if reply.Header().Get("Retry-After") != want || refused != (want != "") || refused == isJSON {
			t.Errorf("request %d: %d %v %s", i, reply.Code, reply.Header(), reply.Body)
		}
		now = now.Add(20 * time.Second)
	}
	if traffic, _ := s.Traffic(); traffic != (Traffic{Requests: 4, Refused: 1, PeakInFlight: 1}) {
		t.Errorf("counted %+v", traffic)
	}
}

func TestAFarListIsCutLateAndOdd(t *testing.T) {
	type row struct{ Date, Type, Commission string }
	list := func(far Far) []row {
		s := New(Options{Now: func() time.Time { return noon }, ListFees: true})
		if err := s.SetFar(far); err != nil {
			t.Fatal(err)
		}
		var reply struct{ Response []row }
		body := post(s, "consultTransactions", `"startDate":"2027-02-01 00:00:00","endDate":"2027-03-18 00:00:00"`).Body
		if err := json.Unmarshal(body.Bytes(), &reply); err != nil {
			t.Fatal(err)
		}
		return reply.Response
	}
	whole := list(Far{Cut: 10_000})
	if oldest := list(Far{Cut: 5}); len(oldest) != 5 || oldest[0] != whole[0] {
		t.Errorf("cutting the newest left %v", oldest)
	}
	if newest := list(Far{Cut: 5, CutOldest: true}); len(newest) != 5 || newest[4] != whole[len(whole)-1] {
		t.Errorf("cutting the oldest left %v", newest)
	}
	late := list(Far{Cut: 10_000, Lag: 2 * day, FeeLag: 9 * day})
	if last := late[len(late)-1]; last.Date > "2027-03-15 12:00:00" || last.Commission != "" || late[0].Commission == "" {
		t.Errorf("a late list runs from %v to %v", late[0], last)
	}
	odd := 0
	for _, row := range list(Far{OddRows: true}) {
		if row.Type != "Payment" && row.Type != "Refund" {
			odd++
		}
	}
	if odd == 0 || odd > len(whole)/20 {
		t.Errorf("%d odd rows among %d", odd, len(whole))
	}
}
