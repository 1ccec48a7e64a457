package simulation

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/gate"
	"tilopay-mcp/internal/gate/installation"
	"tilopay-mcp/internal/sandbox"
	"tilopay-mcp/internal/state/secrets"
	"tilopay-mcp/tools"
)

// run is one seed's machine, Tilopay and people. Only one goroutine acts at a
// time: a race is one call running inside a hook of another.
type run struct {
	*testing.T
	random   *rand.Rand
	registry *tools.Registry
	dir      home.Dir
	db       *sql.DB
	tilopay  *sandbox.Server
	// far is how Tilopay behaves, on every other seed.
	far sandbox.Far
	// skew is how far the machine's clock is from the bubble's.
	skew time.Duration

	entries       sync.Map
	keyringLocked bool
	diskFull      bool
	processes     [3]*process
	// active are the calls in progress, innermost last. calm switches the faults off.
	active []*attempt
	calm   bool
	people
	oracle
}

func (r *run) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *run) now() time.Time { return time.Now().Add(r.skew) }

func (r *run) chance(percent int) bool { return r.random.IntN(100) < percent }

// process is one running copy of the program. Once dead it can reach nothing, which is all that a crash amounts to.
type process struct {
	*run
	gate       *gate.Gate
	dead, busy bool
}

func (r *run) start() *process {
	p := &process{run: r}
	p.gate = gate.New(gate.Config{
		Registry: r.registry, Reach: func(gate.Point) { p.meanwhile() },
		Dialog: func(_, body string) error {
			r.active[len(r.active)-1].notice = body
			return nil
		},
		Installation: &installation.Installation{
			Dir: r.dir, Keyring: p, Transport: p, Now: r.now,
			Sandbox: &installation.Sandbox{Prepare: func(context.Context, *installation.Session) error { return nil }},
		},
	})
	return p
}

// wireDisk makes every table refuse writes while the disk is full.
func (r *run) wireDisk() {
	script := "CREATE TABLE disk (isFull); INSERT INTO disk VALUES (false);"
	for _, table := range []string{"audit_log", "approvals", "steps", "calls"} {
		for _, verb := range []string{"INSERT", "UPDATE"} {
			script += "CREATE TRIGGER full_" + table + verb + " BEFORE " + verb + " ON " + table +
				" WHEN (SELECT isFull FROM disk) BEGIN SELECT RAISE(ABORT, 'database or disk is full'); END;"
		}
	}
	_, err := r.db.Exec(script)
	r.must(err)
}

func (r *run) setDiskFull(full bool) {
	r.diskFull = full
	_, err := r.db.Exec("UPDATE disk SET isFull = ?1 WHERE isFull <> ?1", full)
	r.must(err)
}

// meanwhile is whatever happens between two steps of a call.
func (p *process) meanwhile() {
	if p.calm || p.dead || len(p.active) == 0 {
		return
	}
	switch roll := p.random.IntN(1000); {
	case roll < 8:
		p.dead = true
		p.setDiskFull(true)
		p.count("crashes")
	case roll < 14:
		p.setDiskFull(true)
		p.count("full disks")
	case roll < 20:
		p.keyringLocked = true
		p.count("locked keyrings")
	case roll < 24:
		p.jumpClock()
	case roll < 28:
		p.flipSwitch(p.active[len(p.active)-1].operator)
	case roll < 40 && !p.diskFull && !p.keyringLocked:
		p.active[len(p.active)-1].raced = true
		p.ownerTidiesUp()
	case roll < 100 && len(p.active) < len(p.processes):
		p.count("races")
		p.race(p.active[len(p.active)-1])
	}
}

func (r *run) jumpClock() {
	jumps := []time.Duration{-26 * time.Hour, -time.Hour, -30 * time.Second, 11 * time.Minute, 5 * time.Hour, 25 * time.Hour}
	r.setClock(r.now().Add(jumps[r.random.IntN(len(jumps))]))
	r.count("clock jumps")
}

func (r *run) setClock(now time.Time) {
	r.skew = time.Until(now)
	for _, call := range r.active {
		call.saw(now)
	}
}

func (p *process) keyring() error {
	if p.dead || p.keyringLocked {
		return secrets.Unavailable(errors.New("locked"))
	}
	return nil
}

func (p *process) Get(_ context.Context, name string) (string, error) {
	value, _ := p.entries.Load(name)
	text, _ := value.(string)
	return text, p.keyring()
}

func (p *process) Set(_ context.Context, name, value string) error {
	if err := p.keyring(); err != nil {
		return err
	}
	p.entries.Store(name, value)
	return nil
}

func (p *process) Delete(ctx context.Context, name string) error { return p.Set(ctx, name, "") }

type attemptKey struct{}

// RoundTrip is the network between a process and Tilopay.
func (p *process) RoundTrip(request *http.Request) (*http.Response, error) {
	endpoint := request.URL.Path[strings.LastIndexByte(request.URL.Path, '/')+1:]
	isWrite := strings.HasPrefix(endpoint, "process")
	switch {
	case p.dead:
		return nil, io.ErrUnexpectedEOF
	case endpoint == "consult" && !p.calm && p.readsFail:
		return nil, io.ErrUnexpectedEOF
	case !isWrite:
		return p.tilopay.RoundTrip(request)
	}
	body, _ := io.ReadAll(request.Body)
	fields, err := jsontree.Parse(body)
	p.must(err)
	request.Body = io.NopCloser(strings.NewReader(string(body)))
	sent := p.witness(request.Context().Value(attemptKey{}).(*attempt), endpoint, fields)

	roll := p.random.IntN(100)
	if p.calm {
		roll = 100
	}
	if roll < 6 {
		p.count("lost requests")
		return nil, io.ErrUnexpectedEOF
	}
	if roll > 80 && !p.calm {
		p.must(p.tilopay.Exhaust(time.Duration(1+p.random.IntN(60)) * time.Second))
	}
	p.meanwhile() // The request is on its way.
	// Once it has left, a request takes effect whether or not its sender waits.
	response, err := p.tilopay.RoundTrip(request.WithContext(context.WithoutCancel(request.Context())))
	p.must(err)
	if response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusServiceUnavailable {
		p.turnedAway(sent)
		return response, nil
	}
	reply, _ := io.ReadAll(response.Body)
	p.applied(sent, reply)
	if roll < 26 {
		p.readsFail = p.chance(50)
	}
	switch {
	case roll < 12:
		p.count("lost replies")
		return nil, io.ErrUnexpectedEOF
	case roll < 22:
		p.count("garbled replies")
		garbled := []string{string(reply[:len(reply)/2]), "<html>", `{"type":"100"}`, `{"message":"Oops"}`, `{"type":"100","ReasonCode":"7777"}`}[p.random.IntN(5)]
		response.StatusCode, reply = []int{200, 200, 500, 502}[p.random.IntN(4)], []byte(garbled)
	case roll < 26:
		p.count("late replies")
		select {
		case <-time.After([]time.Duration{70 * time.Second, time.Hour}[p.random.IntN(2)]):
		case <-request.Context().Done():
			return nil, request.Context().Err()
		}
	}
	response.Body = io.NopCloser(strings.NewReader(string(reply)))
	return response, nil
}
