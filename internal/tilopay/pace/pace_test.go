package pace

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"tilopay-mcp/internal/base/fault"
	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/sandbox"
)

// account is a far Tilopay and the folder that its processes share.
type account struct {
	*testing.T
	server *sandbox.Server
	dir    home.Dir
}

func far(t *testing.T, conditions sandbox.Far, test func(a account)) {
	synctest.Test(t, func(t *testing.T) {
		a := account{t, sandbox.New(sandbox.Options{Now: time.Now, Empty: true}), home.Dir(t.TempDir())}
		a.must(a.dir.Create())
		a.must(a.server.SetFar(conditions))
		test(a)
	})
}

func (a account) must(err error) {
	a.Helper()
	if err != nil {
		a.Fatal(err)
	}
}

func (a account) process() *Pacer { return (&Pacers{Dir: a.dir, Now: time.Now}).Of("test", 0) }

func (a account) traffic() sandbox.Traffic {
	traffic, err := a.server.Traffic()
	a.must(err)
	return traffic
}

// request asks until it is served.
func (a account) request(ctx context.Context, p *Pacer) error {
	for {
		turn, err := p.Take(ctx)
		if err != nil {
			return err
		}
		reply := httptest.NewRecorder()
		a.server.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/api/v1/login", strings.NewReader("{}")))
		if reply.Code != http.StatusTooManyRequests {
			turn.Served()
			turn.End()
			return nil
		}
		_ = turn.Refused(reply.Header())
		turn.End()
	}
}

// run makes n requests, six at a time, and returns how long they took.
func (a account) run(p *Pacer, priority Priority, n int) time.Duration {
	start := time.Now()
	var made atomic.Int64
	var workers sync.WaitGroup
	for range 6 {
		workers.Go(func() {
			for made.Add(1) <= int64(n) {
				if err := a.request(With(a.Context(), priority), p); err != nil {
					a.Error(err)
				}
			}
		})
	}
	workers.Wait()
	return time.Since(start)
}

func TestWithNoLimitNothingWaits(t *testing.T) {
	far(t, sandbox.Far{}, func(a account) {
		for priority := range priorities {
			if took := a.run(a.process(), priority, 500); took != 0 {
				a.Errorf("priority %d waited %s", priority, took)
			}
		}
	})
}

func TestProcessesShareWhatIsInFlight(t *testing.T) {
	far(t, sandbox.Far{Latency: 50 * time.Millisecond}, func(a account) {
		var processes sync.WaitGroup
		for range 3 {
			processes.Go(func() { a.run(a.process(), Person, 30) })
		}
		processes.Wait()
		if peak := a.traffic().PeakInFlight; peak != InFlight {
			a.Errorf("%d in flight", peak)
		}
	})
}

func TestAnyLimitIsLearnedAndUsed(t *testing.T) {
	for _, perMinute := range []int{20, 120, 400} {
		for kind := range 4 {
			conditions := sandbox.Far{Latency: 300 * time.Millisecond, Jitter: 200 * time.Millisecond}
			conditions.PerMinute = perMinute
			conditions.Sliding = kind&1 != 0
			conditions.NoRetryAfter = kind&2 != 0
			t.Run(fmt.Sprint(perMinute, " ", kind), func(t *testing.T) {
				far(t, conditions, func(a account) {
					took := a.run(New(time.Now), LookUp, 10*perMinute)
					traffic := a.traffic()
					a.Log(took, traffic)
					if took > 14*time.Minute || traffic.Refused*10 > traffic.Requests {
						a.Errorf("ten minutes' allowance took %s, with %+v", took, traffic)
					}
				})
			})
		}
	}
}

func TestBackgroundWorkLeavesHalfAndKnowsWhenItEnds(t *testing.T) {
	far(t, sandbox.Typical, func(a account) {
		a.run(a.process(), Person, 130)
		time.Sleep(2 * time.Minute)
		a.traffic()

		background := a.process()
		promised := background.Estimate(With(a.Context(), Background), 600)
		ended := make(chan time.Duration)
		go func() { ended <- a.run(background, Background, 600) }()
		time.Sleep(3 * time.Minute)
		if took := a.run(a.process(), Person, 30); took > 4*time.Second {
			a.Errorf("a person's 30 requests took %s", took)
		}
		took := <-ended
		if refused := a.traffic().Refused; took < 9*time.Minute+30*time.Second || refused > 0 {
			a.Errorf("600 requests took %s, and %d were refused", took, refused)
		}
		if (took - promised).Abs() > took/10 {
			a.Errorf("promised %s, and took %s", promised, took)
		}
	})
}

func TestAPersonIsServedDuringLongWork(t *testing.T) {
	far(t, sandbox.Typical, func(a account) {
		ended := make(chan time.Duration)
		go func() { ended <- a.run(a.process(), LookUp, 1000) }()
		time.Sleep(2 * time.Minute)
		for range 4 {
			if took := a.run(a.process(), Person, 30); took > 30*time.Second {
				a.Errorf("a person's 30 requests took %s", took)
			}
			time.Sleep(97 * time.Second)
		}
		<-ended
	})
}

func TestAnErrorSaysHowLongToWait(t *testing.T) {
	far(t, sandbox.Far{PerMinute: 10}, func(a account) {
		a.run(a.process(), Person, 10)
		time.Sleep(5 * time.Second)
		start := time.Now()
		ctx, cancel := context.WithTimeout(a.Context(), 38*time.Second)
		defer cancel()
		failure := fault.From(a.request(ctx, a.process()))
		if failure.Code != fault.RateLimited || failure.RetryAfter != 56 || time.Since(start) != 0 {
			a.Fatalf("got %+v after %s", failure, time.Since(start))
		}
		time.Sleep(56 * time.Second)
		if took := a.run(a.process(), Person, 1); took != 0 {
			a.Errorf("after the wait, a request took %s", took)
		}
	})
}

func TestAChanceRefusalIsSoonForgotten(t *testing.T) {
	far(t, sandbox.Far{Latency: 100 * time.Millisecond}, func(a account) {
		p := New(time.Now)
		a.run(p, Person, 20)
		turn, err := p.Take(a.Context())
		a.must(err)
		_ = turn.Refused(http.Header{"Retry-After": {"60"}})
		turn.End()
		if took := a.run(p, LookUp, 2000); took > 12*time.Minute {
			a.Errorf("2,000 requests took %s", took)
		}
	})
}

// refuse has a few requests served, and then two that are in flight together turned away.
func (a account) refuse(p *Pacer, unavailable bool) {
	a.run(p, Person, 8)
	header := http.Header{"Retry-After": {"55"}}
	var turns []*Turn
	for range 2 {
		turn, err := p.Take(a.Context())
		a.must(err)
		turns = append(turns, turn)
	}
	for _, turn := range turns {
		if unavailable {
			turn.Unavailable(header)
		} else {
			_ = turn.Refused(header)
		}
		turn.End()
	}
	time.Sleep(11 * time.Minute)
}

func TestALowLimitLastsOnlyIfItIsMetAgain(t *testing.T) {
	for name, c := range map[string]struct {
		before      func(account, *Pacer)
		unavailable bool
		lasts       bool
	}{
		"one refusal":  {before: func(account, *Pacer) {}},
		"two refusals": {before: func(a account, p *Pacer) { a.refuse(p, false) }, lasts: true},
		"two outages":  {before: func(a account, p *Pacer) { a.refuse(p, true) }, unavailable: true},
		"other software, where the limit is higher": {before: func(a account, p *Pacer) {
			a.run(p, Person, 130)
			time.Sleep(2 * time.Minute)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			far(t, sandbox.Far{Latency: 100 * time.Millisecond, PerMinute: 120}, func(a account) {
				p := New(time.Now)
				c.before(a, p)
				a.refuse(p, c.unavailable)
				took := a.run(p, Background, 30)
				if slowed := took > time.Minute; slowed != c.lasts {
					a.Errorf("eleven minutes later, 30 requests took %s", took)
				}
			})
		})
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2027, time.March, 17, 21, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		header http.Header
		want   time.Duration
	}{
		{http.Header{"Retry-After": {"7"}}, 7 * time.Second},
		{http.Header{"Retry-After": {"Wed, 17 Mar 2027 21:00:30 GMT"}}, 30 * time.Second},
		{http.Header{
			"Retry-After": {"Wed, 17 Mar 2027 09:00:30 GMT"},
			"Date":        {"Wed, 17 Mar 2027 09:00:10 GMT"},
		}, 20 * time.Second},
		{http.Header{"Retry-After": {"-3"}}, 0},
		{http.Header{"Retry-After": {"soon"}}, 0},
		{nil, 0},
	} {
		if got := RetryAfter(c.header, now); got != c.want {
			t.Errorf("%v gave %s", c.header, got)
		}
	}
}

func TestSettingTheClockBackLengthensNoWait(t *testing.T) {
	now := time.Date(2027, time.March, 17, 21, 0, 0, 0, time.UTC)
	p := New(func() time.Time { return now })
	turn, err := p.Take(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	_ = turn.Refused(http.Header{"Retry-After": {"20"}})
	now = now.Add(-26 * time.Hour)
	if wait := p.Wait(t.Context()); wait != 20*time.Second {
		t.Errorf("the wait is %s", wait)
	}
}
