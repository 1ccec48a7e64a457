package sandbox

import (
	"cmp"
	"io"
	"net/http"
	"slices"
	"sync"
)

// Fault makes an endpoint misbehave. Unless Skip is set the request takes effect first, and only its reply suffers.
type Fault struct {
	// Endpoint is a name such as "processModification". Empty means any but login.
	Endpoint string
	// Times is how many requests it strikes: 1 if zero, and all if negative.
	Times int
	// Skip loses the request before it takes effect.
	Skip bool
	// Before and After run on either side of the request's effect, to delay it or to act meanwhile.
	Before, After func()
	// Drop closes the connection with no reply.
	Drop bool
	// Status and Body replace the reply.
	Status int
	Body   string
}

type faults struct {
	lock    sync.Mutex
	waiting []Fault
	calls   map[string]int
}

// Inject queues a fault.
func (f *faults) Inject(fault Fault) {
	f.lock.Lock()
	defer f.lock.Unlock()
	f.waiting = append(f.waiting, fault)
}

// Heal removes every queued fault.
func (f *faults) Heal() {
	f.lock.Lock()
	defer f.lock.Unlock()
	f.waiting = nil
}

// Calls counts the requests that have arrived for an endpoint.
func (f *faults) Calls(endpoint string) int {
	f.lock.Lock()
	defer f.lock.Unlock()
	return f.calls[endpoint]
}

// take counts a request, and returns the fault that strikes it, having run its Before.
func (f *faults) take(endpoint string) (fault Fault) {
	f.lock.Lock()
	if f.calls == nil {
		f.calls = map[string]int{}
	}
	f.calls[endpoint]++
	at := slices.IndexFunc(f.waiting, func(fault Fault) bool {
		return fault.Endpoint == endpoint || fault.Endpoint == "" && endpoint != "login"
	})
	if at >= 0 {
		fault = f.waiting[at]
		f.waiting[at].Times--
		if fault.Times == 0 || fault.Times == 1 {
			f.waiting = slices.Delete(f.waiting, at, at+1)
		}
	}
	f.lock.Unlock()
	if fault.Before != nil {
		fault.Before()
	}
	return fault
}

// strike reports whether the fault has taken the reply's place.
func (f Fault) strike(w http.ResponseWriter) bool {
	if f.After != nil {
		f.After()
	}
	switch {
	case f.Status != 0 || f.Body != "":
		w.WriteHeader(cmp.Or(f.Status, http.StatusOK))
		_, _ = io.WriteString(w, f.Body) // The client has gone.
		return true
	case f.Drop || f.Skip:
		panic(http.ErrAbortHandler) // How a handler drops its connection.
	}
	return false
}
