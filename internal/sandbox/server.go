// Package sandbox is a stand-in for Tilopay that speaks its wire format, quirks
// included. It shares no types with the client, so that a mistake in one is not
// mirrored in the other. It runs in process for --sandbox, and on loopback in tests.
package sandbox

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/money"
)

// The credentials that a sandbox takes unless its Options give others.
const (
	User     = "sandbox-api-user"
	Password = "sandbox-api-password"
	Key      = "0000-sandbox-api-key"
)

// Options describe one merchant's account.
type Options struct {
	Now clock.Clock
	// File keeps the state, for several processes to share. Without one it stays in memory.
	File                string
	User, Password, Key string
	// Empty leaves out the business: its history, links, plans and cards.
	Empty bool
	// SalesPerDay is the size of the history. It defaults to a small gym's.
	SalesPerDay int
	// HistoryDays, if set, shortens the history. Listing settlements walks all of it.
	HistoryDays int
	// ListFees puts the deductions on list rows too. Whether Tilopay does is unknown.
	ListFees bool
}

// Server is one merchant's Tilopay.
type Server struct {
	Options
	routes map[string]route

	mu    sync.Mutex
	state *state
	// stored is the state file as it was last read or written.
	stored []byte
	faults
	distance distance
}

// route serves one endpoint.
type route struct {
	// path names the segments that follow a GET endpoint's name.
	path []string
	// write endpoints have their changes saved.
	write bool
	serve func(*request) reply
}

// area is one of Tilopay's products: its endpoints, its part of the business, and the pages that a customer can pay.
type area struct {
	routes map[string]route
	seed   func(*request)
	// pay plays the customer on a page of this area, and reports whether link is one.
	pay func(r *request, link string, payer Payer) (paid Row, ours bool, err error)
}

func areas() []area {
	return []area{transactionsArea(), linksArea(), pagesArea(), catalogArea(), cardsArea(), collectArea(), repeatArea()}
}

// New returns a server. It touches its file only when it is first asked something.
func New(options Options) *Server {
	options.User = cmp.Or(options.User, User)
	options.Password = cmp.Or(options.Password, Password)
	options.Key = cmp.Or(options.Key, Key)
	options.SalesPerDay = cmp.Or(options.SalesPerDay, 14)
	s := &Server{Options: options, routes: map[string]route{}}
	for _, area := range areas() {
		maps.Copy(s.routes, area.routes)
	}
	return s
}

// zone is Costa Rica's, which Tilopay's timestamps appear to be in.
var zone = time.FixedZone("CST", -6*60*60)

func timestamp(t time.Time) string { return t.In(zone).Format(time.DateTime) }

// request is one API call, with the account's state locked for it.
type request struct {
	*state
	server *Server
	now    time.Time
	fields *jsontree.Node
	far    Far
}

func (r *request) text(name string) string { return r.fields.Get(name).Scalar() }

// amount reads a field as the gateway does, which takes signs and three decimals.
func (r *request) amount(name string) (money.Amount, bool) { return money.Read(r.text(name)) }

func (r *request) lacks(names ...string) bool {
	for _, name := range names {
		if r.text(name) == "" {
			return true
		}
	}
	return false
}

// object is a JSON object on the wire, where any field can be of any type.
type object map[string]any

type reply struct {
	status int
	// body is encoded as JSON, unless it is a func(io.Writer), which runs once the state is unlocked.
	body any
}

func ok(body any) reply { return reply{http.StatusOK, body} }

// refusal is an error under HTTP 200, as Tilopay gives many.
func refusal(kind, message string) reply { return ok(object{"type": kind, "message": message}) }

func badRequest(message string) reply {
	return reply{http.StatusBadRequest, object{"type": 400, "message": message}}
}

// oops is what Tilopay answers when a required field is missing.
func oops() reply {
	return reply{http.StatusInternalServerError, object{"message": "Oops, something went wrong"}}
}

// ServeHTTP implements http.Handler. The API is under any path that ends in /api/v1.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if strings.HasSuffix(r.URL.Path, "/mcp") {
		s.serveHosted(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body) // A short body fails to parse.
	s.fromAfar(w, r, false, func(far Far) { s.serveAPI(w, r, body, far) })
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request, body []byte, far Far) {
	_, path, _ := strings.Cut(r.URL.Path, "/api/v1/")
	name := path
	segments := []string(nil)
	if r.Method == http.MethodGet {
		segments = strings.Split(path, "/")
		name = segments[0]
		segments = segments[1:]
	}
	fields, err := jsontree.Parse(body)
	if err != nil {
		fields = &jsontree.Node{Kind: jsontree.Object}
	}
	fault := s.take(name)
	var answer reply
	if !fault.Skip {
		answer = s.answer(name, segments, fields, r.Header.Get("Authorization"), far)
	}
	if fault.strike(w) {
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(answer.status)
	if stream, streams := answer.body.(func(io.Writer)); streams {
		stream(w)
		return
	}
	_ = json.NewEncoder(w).Encode(answer.body) // The client has gone.
}

func (s *Server) token() string { return "token." + s.User + ".signature" }

func (s *Server) answer(
	name string, segments []string, fields *jsontree.Node, authorization string, far Far,
) (answer reply) {
	if name == "login" {
		if fields.Get("apiuser").Scalar() != s.User || fields.Get("password").Scalar() != s.Password {
			return reply{http.StatusUnauthorized, object{"error": "Unauthorized"}}
		}
		return ok(object{"access_token": s.token(), "token_type": "bearer", "expires_in": 86400})
	}
	route, known := s.routes[name]
	if !known || len(segments) != len(route.path) {
		return reply{http.StatusNotFound, object{"message": "Not Found"}}
	}
	for i, segment := range segments {
		fields.Set(route.path[i], jsontree.NewString(segment))
	}
	switch key := fields.Get("key").Scalar(); {
	case !strings.EqualFold(authorization, "bearer "+s.token()):
		return reply{http.StatusUnauthorized, object{"code": 401, "message": "Unauthenticated"}}
	case key == "":
		return oops()
	case key != s.Key && route.write:
		return badRequest("Invalid key " + key)
	case key != s.Key:
		return refusal("403", "Invalid key "+key)
	}
	err := s.with(route.write, func(r *request) {
		r.fields = fields
		r.far = far
		answer = route.serve(r)
		if _, streams := answer.body.(func(io.Writer)); !streams { // The body may point into the state.
			encoded, _ := json.Marshal(answer.body) // Wire types always encode.
			answer.body = json.RawMessage(encoded)
		}
	})
	if err != nil {
		return reply{http.StatusInternalServerError, object{"message": "sandbox: " + err.Error()}}
	}
	return answer
}
