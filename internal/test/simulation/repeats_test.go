package simulation

import (
	"slices"
	"strings"
	"time"
)

// window is how long the same thing counts as a repeat.
func (it item) window() time.Duration {
	switch {
	case it.kind == link:
		return 10 * time.Minute
	case it.terms != "":
		return 365 * day // A charge with a date counts until then, which is after any run.
	}
	return day
}

// isSameAs reports whether a call's item is what this sending did. Each till's link is a sale of its own.
func (s *sending) isSameAs(it item, call *attempt) bool {
	sameTill := s.by.operator == call.operator && s.by.commerce == call.commerce
	return s.item == it && (it.kind != link || sameTill)
}

// checkDouble finds a repeat that its approver was not warned of.
func (r *run) checkDouble(s *sending) (rule string) {
	call := s.by
	deliberate := call.allowDuplicate
	if s.preview != nil {
		deliberate = strings.Contains(s.preview.shown, "REPEAT")
	}
	if deliberate || s.kind.isGift() || s.kind.needsBankCode() {
		return "" // Setting a price twice does it once, and a bank's code works once.
	}
	for i, earlier := range r.sent {
		if !earlier.happened || earlier.by == call || !earlier.isSameAs(s.item, call) {
			continue
		}
		if s.kind == link && i >= call.sentBefore && earlier.by.allowDuplicate {
			continue // That was the deliberate repeat, and it overtook this one.
		}
		if call.latest.Before(earlier.by.earliest.Add(s.window())) && r.stands(earlier, call) {
			return "money moved twice"
		}
	}
	return ""
}

// stands reports whether what a sending did had certainly not been undone by the end of a call.
func (r *run) stands(s *sending, call *attempt) bool {
	if s.kind != transfer {
		ends := func(later *sending) bool {
			return later.happened && later.target == s.order && (later.kind == reverse || later.kind == paidInCash)
		}
		return !slices.ContainsFunc(r.sent, ends)
	}
	last := confirmation
	if s.amount >= dualControlLimit {
		last = approval
	}
	paidOut := slices.ContainsFunc(r.sent[:call.sentBefore], func(later *sending) bool {
		return later.happened && later.kind == last && later.id == s.id
	})
	codeIsLive := call.latest.Before(s.by.earliest.Add(10 * time.Minute))
	return paidOut || codeIsLive
}

// checkJob finds an item done twice for one request, as by following advice. The approver's yes is no excuse.
func (r *run) checkJob(s *sending) (rule string) {
	job := s.job()
	done := countOf(r.sent, func(earlier *sending) bool {
		return earlier.happened && earlier.item == s.item && earlier.job() == job
	})
	if done < s.timesIn(job.items) || s.kind.isGift() || r.isDisturbed(job) {
		return ""
	}
	return "following the advice moved money twice"
}

// isDisturbed reports whether advice may have gone out of date: the clock jumped, or someone else took up an item.
func (r *run) isDisturbed(j *job) bool {
	if r.counts["clock jumps"] != j.jumps {
		return true
	}
	return slices.ContainsFunc(r.writes[j.operations:], func(call *attempt) bool {
		overlaps := slices.ContainsFunc(call.items, func(it item) bool { return slices.Contains(j.items, it) })
		return overlaps && r.jobOf(call) != j
	})
}

func (r *run) jobOf(call *attempt) *job {
	if preview := r.previewOf(call); preview != nil {
		return preview.job
	}
	return call.job
}

// losesSale reports whether a call that was answered as a duplicate has an item that repeats nothing,
// and that the answer does not list as unsent either.
func (r *run) losesSale(call *attempt) bool {
	listed := notSent(call.items, call.answer)
	for _, it := range call.items {
		repeats := slices.ContainsFunc(r.sent, func(earlier *sending) bool { return r.couldRepeat(call, it, earlier) })
		if !repeats && it.kind != release && !slices.Contains(listed, it) {
			return true
		}
	}
	return false
}

func (r *run) couldRepeat(call *attempt, it item, earlier *sending) bool {
	if !earlier.isSameAs(it, call) {
		return false
	}
	isBatch := len(call.items) > 1 || it.kind == charge && call.route != bySavedCard
	if isBatch {
		// A batch remembers its members for a week from its last attempt, and reports those that are in doubt.
		return earlier.accepted || earlier.by.operation == call.answer.Field("operation_id") || r.isInDoubt(earlier)
	}
	// What cannot be read is taken to stand, and a limit can stop a read before it is sent.
	couldRead := r.far.PerMinute == 0 && !call.blinded.Load() && !call.raced
	if couldRead && it.kind == charge && (!earlier.happened || !r.stands(earlier, call)) {
		return false
	}
	opened := earlier.by.latest
	if statusOf(earlier.by.answer) != "done" { // The window opens when the outcome is learned.
		opened = earlier.by.settledBy
	}
	return earlier.accepted && (opened.IsZero() || call.earliest.Before(opened.Add(it.window())))
}

func (r *run) isInDoubt(s *sending) bool {
	const open = "SELECT n FROM steps WHERE operation = ? AND state IN ('pending', 'sending', 'unknown')"
	return len(r.column(open, s.by.operation)) > 0
}
