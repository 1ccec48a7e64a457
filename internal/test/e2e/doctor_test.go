package e2e

import (
	"os"
	"strings"
	"testing"

	"tilopay-mcp/internal/cli/aiclient"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/test/harness"
	"tilopay-mcp/internal/tilopay"
)

// diagnosis runs doctor, which must exit with status, and returns the finding of one check.
func diagnosis(w *harness.World, status int, check string) result {
	w.T.Helper()
	return w.Run("doctor", "--json").Exits(status).JSON().Find("", "check", check)
}

func TestDoctorOnASoundInstallation(t *testing.T) {
	w := shop(t)
	w.Run("install", "cursor").Succeeds()
	diagnosis(w, 0, "api_timezone").Is("status", "unchecked")
	c := w.Connect()
	c.Do(modify, refund).Done()
	w.Check(c.Close())
	before := w.Snapshot() + w.SQL("SELECT count(*) FROM audit_log")
	findings := w.Run("doctor", "--json").Succeeds().JSON()
	for _, check := range []string{"keyring", "database", "audit", "credentials", "api_timezone", "codes", "operations", "clients"} {
		findings.Find("", "check", check).Is("status", "ok")
	}
	harness.Equal(t, "the records", w.Snapshot()+w.SQL("SELECT count(*) FROM audit_log"), before)
	harness.Equal(t, "mail sent", len(w.Mail.Messages()), 1)
	w.Run("config", "set", "language", "es").Succeeds()
	w.Run("doctor").Succeeds("Tilopay acepta las credenciales", "No se encontró ningún problema")
}

func TestDoctorNamesEachRemedy(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		harm                  func(*harness.World)
		check, status, remedy string
	}{
		"locked keyring": {func(w *harness.World) { w.Hook("keyring-locked", "on") }, "keyring", "problem", "Unlock"},
		"lost keys":      {func(w *harness.World) { w.Check(os.RemoveAll(w.Keyring())) }, "keys", "problem", "`tilopay-mcp restore`"},
		"no records":     {func(w *harness.World) { w.Check(os.RemoveAll(w.Home)) }, "database", "problem", "tilopay-mcp setup"},
		"damaged records": {func(w *harness.World) {
			w.Check(os.WriteFile(w.Home+"/state.db", []byte(strings.Repeat("x", 8192)), 0o600))
		}, "database", "problem", "restore --replace"},
		"cut log": {func(w *harness.World) {
			w.SQL("DROP TRIGGER audit_log_no_delete")
			w.SQL("DELETE FROM audit_log WHERE seq > 1")
		}, "audit", "problem", "audit acknowledge"},
		"logged out": {func(w *harness.World) { w.Run("logout").Succeeds() }, "credentials", "problem", "setup --commerce default"},
		"changed password": {func(w *harness.World) {
			w.Tilopay.Inject(sandbox.Fault{Endpoint: "login", Times: -1, Status: 401, Body: `{"error": "Unauthorized ` + harness.APIPassword + `"}`})
		}, "credentials", "problem", "Tilopay Checkout"},
		"Tilopay down": {func(w *harness.World) { w.Tilopay.Inject(sandbox.Fault{Times: -1, Status: 503}) }, "credentials", "problem", "internet connection"},
		"mail password": {func(w *harness.World) {
			w.Login(args{"smtp_url": strings.Replace(w.Mail.URL, harness.SMTPPassword, "MARKED-old", 1)}).Succeeds()
		}, "codes", "problem", "change where codes go"},
		"locked codes": {func(w *harness.World) { w.SQL("UPDATE operators SET misses = 10") }, "operators", "problem", "operators enable owner"},
		"unknown outcome": {func(w *harness.World) {
			w.Tilopay.Inject(sandbox.Fault{Endpoint: "processModification", Skip: true})
			w.Connect().Do(modify, refund).Is("status", "outcome_unknown")
		}, "operations", "warning", "operations resolve"},
		"wrong zone": {func(w *harness.World) {
			w.Connect().Do(modify, refund).Done()
			w.Run("config", "set", "api_timezone", "UTC").Succeeds()
		}, "api_timezone", "problem", "config set --commerce default api_timezone America/Costa_Rica"},
		"no client": {func(*harness.World) {}, "clients", "warning", "tilopay-mcp install"},
		"deleted program": {func(w *harness.World) {
			w.Run("install", "cursor", "--read-only").Succeeds()
			w.Check(os.Remove(cursorEntry(w, aiclient.Name).Command))
		}, "clients", "problem", "install cursor --read-only"},
		"new login": {func(w *harness.World) {
			w.Run("install", "cursor").Succeeds()
			w.Env = append(w.Env, "XAUTHORITY="+w.Home+"/new")
		}, "clients", "warning", "install cursor"},
	} {
		t.Run(name, func(t *testing.T) {
			w := shop(t)
			c.harm(w)
			diagnosis(w, map[string]int{"problem": 1}[c.status], c.check).Is("status", c.status).Has(c.remedy)
		})
	}
}

func TestProbeReadsEveryEndpointAndWritesNothing(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.Tilopay.Inject(sandbox.Fault{Endpoint: "collect/get/massive", Body: `{"massive": [{"code": "A1"}]}`})
	before := w.Snapshot()
	report := w.Run("doctor", "--probe", "--json").Succeeds().JSON().Lacks("@", "not asked")
	for _, endpoint := range tilopay.Endpoints() {
		harness.Equal(t, endpoint.Name()+" was called", w.Tilopay.Calls(endpoint.Name()) > 0, !endpoint.IsWrite())
	}
	harness.Equal(t, "the records", w.Snapshot(), before)
	report.Find("answers", "endpoint", "consult").Find("fields", "path", "response[].id_tilopay").Is("types", `["number"]`, "match", "expected")
}

func TestProbeShowsNoData(t *testing.T) {
	w := shop(t)
	w.Tilopay.Inject(sandbox.Fault{Endpoint: "getIntegrationSetting", Body: `{"ana@example.com": {"totalAmount": 7321.55}, "ana": 1, "AnaMora": 2,
		"88887777": null, "tok_9f8e7d": true, "card_4111": "Mora", "` + harness.APIKey + `": [], "plan de Ana": {}}`})
	w.Tilopay.Inject(sandbox.Fault{Endpoint: "collect/get/groups", Status: 400, Body: `{"message": "Ana Mora owes 7321.55"}`})
	w.Tilopay.Inject(sandbox.Fault{Endpoint: "consult", Body: `{"type": "200", "response": [{"amount": 7321.55, "brand": "Mora"}]}`})
	output := w.Run("doctor", "--probe").Succeeds("collect/get/groups: refused, HTTP 400", "not asked: no plan is known").Stdout
	text := strings.Join(strings.Fields(output), " ")
	for _, want := range []string{"*.totalAmount number", "card_* string", "response[].amount number expected", "response[].brand string new", "response[].code not seen"} {
		harness.Equal(t, want, strings.Contains(text, want), true)
	}
	for _, data := range []string{"ana", "mora", "7321", "8888", "9f8e", "4111", "inv-77", "40.00"} {
		harness.Equal(t, "the report holds "+data, strings.Contains(strings.ToLower(text), data), false)
	}
	w.Run("operators", "add", "ana", "--scopes", "read").Succeeds()
	w.Run("doctor", "--probe", "--operator", "ana").Exits(1, "needs the role owner")
}
