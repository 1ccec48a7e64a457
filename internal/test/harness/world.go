// Package harness runs the built program for tests: over stdio with the official
// MCP SDK as its client, against Tilopay and a mail server on loopback.
package harness

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tilopay-mcp/internal/base/clock"
	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/sandbox"
)

// The credentials are marked, so that a leak is easy to find. Every World looks for them when its test ends.
const (
	APIUser      = "MARKED-api-user"
	APIPassword  = "MARKED-api-password"
	APIKey       = "MARKED-api-key"
	SMTPPassword = "MARKED-smtp-password"
	OwnerEmail   = "owner@example.com"
)

// Start is when a World's clock begins: a Wednesday, 15:00 in Costa Rica.
var Start = time.Date(2027, time.March, 17, 21, 0, 0, 0, time.UTC)

// Options vary a World.
type Options struct {
	// Tilopay describes the account. Its clock and credentials are filled in.
	Tilopay sandbox.Options
	// Far is how Tilopay behaves once the World is set up.
	Far sandbox.Far
	// NoMail leaves the mail server out of the login, and NoLogin skips the login.
	NoMail, NoLogin bool
	// RealKeyring runs the released binary, on the real clock and the system's keyring.
	RealKeyring bool
}

// World is one installation and everything around it.
type World struct {
	T testing.TB
	// Home is the installation's folder.
	Home    string
	Tilopay *sandbox.Server
	// API is the address of Tilopay on loopback.
	API  string
	Mail *Mailbox
	// Env is the whole environment of the processes that are started from now on.
	Env []string

	binary string
	// flags go before every command's arguments.
	flags []string
	hooks string
	// clock is the time, less what timer has waited. Zero means the real one.
	clock atomic.Int64
	timer *timer

	mu sync.Mutex
	// said is everything that the program has printed or answered.
	said bytes.Buffer
}

func newWorld(t testing.TB, binary string) *World {
	dir := t.TempDir()
	w := &World{T: t, Home: filepath.Join(dir, "home"), binary: binary, hooks: filepath.Join(dir, "hooks")}
	w.Check(os.Mkdir(w.hooks, 0o700))
	w.timer = newTimer(filepath.Join(w.hooks, "waited"))
	// No PATH and no display, so that no dialog opens on a developer's screen.
	w.Env = []string{
		home.Variable + "=" + w.Home, "HOME=" + dir, "USERPROFILE=" + dir, "LANG=en_US.UTF-8",
		"SystemRoot=" + os.Getenv("SystemRoot"),
	}
	w.Env = append(w.Env, "TMPDIR="+os.TempDir()) // So that the program knows its own file to be in a temporary folder.
	if coverDir != "" {
		w.Env = append(w.Env, "GOCOVERDIR="+coverDir)
	}
	if Race {
		w.Env = append(w.Env, "GORACE=atexit_sleep_ms=0")
		t.Cleanup(func() {
			if w.Said("WARNING: DATA RACE") {
				t.Errorf("the program reported a race:\n%s", w.said.Bytes())
			}
		})
	}
	return w
}

func newHookedWorld(t testing.TB) *World {
	w := newWorld(t, must(t, hooked))
	w.Env = append(w.Env, "HOOKS="+w.hooks, "CATALOG="+filepath.Join(Root(), "catalog.yaml"))
	w.Env = append(w.Env, "TIMER="+w.serve(w.timer))
	w.SetClock(Start)
	return w
}

// New returns an installation that is logged in to the sandbox's business over
// loopback HTTP, with mail, no rate limit to speak of, and a clock that stands at Start.
func New(t testing.TB, options ...Options) *World {
	t.Helper()
	o := append(options, Options{})[0]
	var w *World
	if o.RealKeyring {
		bus := os.Getenv("DBUS_SESSION_BUS_ADDRESS")
		Require(t, os.Getenv("TILOPAY_MCP_TEST_KEYRING") != "" && bus != "",
			"a throwaway Secret Service; .ci/with-keyring starts one")
		w = newWorld(t, Binary(t))
		w.Env = append(w.Env, "DBUS_SESSION_BUS_ADDRESS="+bus)
	} else {
		w = newHookedWorld(t)
	}
	o.Tilopay.Now = w.Now
	o.Tilopay.User = APIUser
	o.Tilopay.Password = APIPassword
	o.Tilopay.Key = APIKey
	o.Tilopay.HistoryDays = cmp.Or(o.Tilopay.HistoryDays, 90) // Few tests need more, and all would pay for it.
	w.Tilopay = sandbox.New(o.Tilopay)
	w.Mail = newMailbox(t)
	w.API = w.Serve(w.Tilopay)
	t.Cleanup(func() { w.AssertNowhere("MARKED") })
	defer w.SetFar(o.Far)
	if o.NoLogin {
		return w
	}
	login := w.Credentials()
	if !o.NoMail {
		login["owner_email"] = OwnerEmail
		login["smtp_url"] = w.Mail.URL
	}
	w.Login(login).Succeeds()
	w.Run("operators", "set", "owner", "--rate", "1000000").Succeeds()
	if !o.RealKeyring && !o.Tilopay.Empty {
		w.Run("seed").Succeeds()
	}
	return w
}

// Sandbox returns an installation that the released binary runs with --sandbox, on the real clock.
// It starts as a copy of like, if that is given.
func Sandbox(t testing.TB, like ...*World) *World {
	t.Helper()
	w := newWorld(t, Binary(t))
	for _, original := range like {
		w.Check(os.CopyFS(w.Home, os.DirFS(original.Home)))
	}
	return w.inSandbox()
}

// HookedSandbox is Sandbox on the World's clock, which lets it be far without taking minutes.
func HookedSandbox(t testing.TB) *World {
	t.Helper()
	return newHookedWorld(t).inSandbox()
}

func (w *World) inSandbox() *World {
	w.flags = []string{"--sandbox"}
	w.Run("operators", "set", "owner", "--rate", "1000000").Succeeds()
	w.Tilopay = (&sandbox.World{Dir: w.Dir(), Now: w.Now}).Account(sandbox.MainAccount)
	return w
}

// Require skips a test that lacks something, except in CI, where every test must run.
func Require(t testing.TB, present bool, what string) {
	t.Helper()
	if !present && os.Getenv("TILOPAY_MCP_TEST_ALL") != "" {
		t.Fatal("needs " + what)
	} else if !present {
		t.Skip("needs " + what)
	}
}

// Dir is the folder that holds state.db.
func (w *World) Dir() string {
	if len(w.flags) > 0 {
		return string(home.Dir(w.Home).Sandbox())
	}
	return w.Home
}

// Check ends the test if err is not nil.
func (w *World) Check(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}

// Serve puts an account on loopback and returns its API address.
func (w *World) Serve(account *sandbox.Server) string { return w.serve(account) + "/api/v1" }

func (w *World) serve(handler http.Handler) string {
	server := httptest.NewUnstartedServer(handler)
	server.Config.BaseContext = func(net.Listener) context.Context {
		return clock.WithTimer(context.Background(), w.timer)
	}
	server.Start()
	w.T.Cleanup(server.Close)
	return server.URL
}

// Credentials are those of the World's Tilopay, as `login --stdin` takes them.
func (w *World) Credentials() Args {
	return Args{"api_user": APIUser, "api_password": APIPassword, "api_key": APIKey, "api_url": w.API}
}

// Login runs `login --stdin`.
func (w *World) Login(fields Args, args ...string) Output {
	w.T.Helper()
	input, err := json.Marshal(fields)
	w.Check(err)
	return w.RunWith(string(input), append([]string{"login", "--stdin"}, args...)...)
}

// AddCommerce links a second account, which is empty.
func (w *World) AddCommerce(name string) *sandbox.Server {
	w.T.Helper()
	if len(w.flags) > 0 {
		w.Run("login", "--commerce", name).Succeeds()
		return (&sandbox.World{Dir: w.Dir(), Now: w.Now}).Account(name)
	}
	account := sandbox.New(sandbox.Options{Now: w.Now, Empty: true, User: APIUser, Password: APIPassword, Key: APIKey})
	login := w.Credentials()
	login["api_url"] = w.Serve(account)
	w.Login(login, "--commerce", name).Succeeds()
	return account
}

// Now is the time on the World's clock.
func (w *World) Now() time.Time {
	if millis := w.clock.Load(); millis != 0 {
		return time.UnixMilli(millis).Add(w.Waited())
	}
	return time.Now()
}

// SetClock sets the time for Tilopay and for every process, running or not.
func (w *World) SetClock(t time.Time) {
	millis := t.Add(-w.Waited()).UnixMilli()
	w.clock.Store(millis)
	w.Hook("clock", strconv.FormatInt(millis, 10))
}

// Advance moves the clock.
func (w *World) Advance(d time.Duration) { w.SetClock(w.Now().Add(d)) }

// Hook sets one of the files that steer the hooked binary, and returns what it held. Empty turns a hook off.
func (w *World) Hook(name, value string) (old string) {
	path := filepath.Join(w.hooks, name)
	before, _ := os.ReadFile(path) // A missing hook is off.
	w.Check(home.WriteFile(path, []byte(value)))
	return string(before)
}

// Keyring is the folder that stands in for the keyring.
func (w *World) Keyring() string {
	if len(w.flags) > 0 {
		return filepath.Join(w.Dir(), "keys")
	}
	return filepath.Join(w.hooks, "keyring")
}

// Write adds to what the program has said.
func (w *World) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.said.Write(p)
}

// Said reports whether the program has printed or answered text.
func (w *World) Said(text string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return bytes.Contains(w.said.Bytes(), []byte(text))
}
