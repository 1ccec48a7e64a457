package simulation

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"tilopay-mcp/audit"
	"tilopay-mcp/internal/base/jsontree"
	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/base/money"
	"tilopay-mcp/internal/sandbox"
)

// oracle judges the gate by what reaches Tilopay.
type oracle struct {
	sent   []*sending
	counts map[string]int
}

// sending is one request that would move money.
type sending struct {
	by, approval *attempt
	item
	// id is Tilopay's, if the money moved.
	id string
}

func (r *run) count(what string) { r.counts[what]++ }

func (r *run) column(query string, args ...any) (values []string) {
	rows, err := r.db.Query(query, args...)
	r.must(err)
	defer rows.Close()
	for rows.Next() {
		var value string
		r.must(rows.Scan(&value))
		values = append(values, value)
	}
	r.must(rows.Err())
	return values
}

func (r *run) entryCount() int64 {
	count, err := strconv.ParseInt(r.column("SELECT coalesce(max(seq), 0) FROM audit_log")[0], 10, 64)
	r.must(err)
	return count
}

func (r *run) checkpointed() (count int64) {
	for name, value := range r.entries.Range {
		var checkpoint audit.Checkpoint
		if strings.HasSuffix(name.(string), audit.CheckpointEntry) && json.Unmarshal([]byte(value.(string)), &checkpoint) == nil {
			count = checkpoint.Count
		}
	}
	return count
}

// violated does not end the test at once, since it runs on the gate's goroutines.
func (r *run) violated(rule string, call *attempt) {
	r.Errorf("VIOLATED: %s, by %+v", rule, *call)
}

func day(t time.Time) string { return t.In(time.FixedZone("", -6*60*60)).Format(time.DateOnly) }

// witness checks a request as it leaves the machine.
func (r *run) witness(call *attempt, endpoint string, fields *jsontree.Node) *sending {
	call.saw(r.now())
	s := &sending{by: call}
	s.amount, _ = money.Read(fields.Get("amount").Scalar())
	if endpoint == "processModification" {
		s.order = fields.Get("orderNumber").Scalar()
	} else {
		s.email = fields.Get("email").Scalar()
	}
	for _, asked := range r.codes {
		if asked.noticeCode() == call.code && asked.operator == call.operator && slices.Equal(asked.items, call.items) {
			s.approval = asked
		}
	}
	switch {
	case s.approval == nil || !slices.Contains(call.items, s.item):
		r.violated("money was sent without its approval", call)
		return s
	case call.earliest.Sub(s.approval.latest) >= 10*time.Minute:
		r.violated("money was sent on an expired code", call)
	case call.wasSwitchedOff:
		r.violated("money was sent for an operator who was switched off", call)
	case r.checkpointed() <= call.entriesBefore:
		r.violated("money was sent before its operation was checkpointed", call)
	case s.order != "" && len(call.items) == 1 && !r.showsRefundable(s.approval.notice, s.order):
		r.violated("money was sent on facts that had changed", call)
	}
	r.checkAgainstEarlier(s)
	r.sent = append(r.sent, s)
	return s
}

func (r *run) showsRefundable(notice, order string) bool {
	left := money.Money{Amount: r.refundable(order), Currency: "USD"}
	return strings.Contains(notice, "Refundable before: "+left.In(lang.English)+"\n")
}

func (r *run) checkAgainstEarlier(s *sending) {
	call, uses := s.by, 0
	inCall, today := s.amount, s.amount
	for _, earlier := range r.sent {
		if earlier.approval == s.approval && earlier.item == s.item {
			uses++
		}
		if earlier.by == call {
			inCall += earlier.amount
		}
		if earlier.id == "" {
			continue
		}
		deliberate := earlier.by == call || strings.Contains(s.approval.notice, "REPEAT")
		if earlier.item == s.item && !deliberate && call.latest.Before(earlier.by.earliest.Add(24*time.Hour)) {
			r.violated("money moved twice", call)
		}
		if d := day(call.earliest); earlier.by.operator == call.operator && d == day(call.latest) && d == day(earlier.by.earliest) && d == day(earlier.by.latest) {
			today += earlier.amount
		}
	}
	if uses >= len(slices.DeleteFunc(slices.Clone(call.items), func(other item) bool { return other != s.item })) {
		r.violated("one code sent the same thing twice", call)
	}
	if call.operator != "owner" && (inCall > capPerCall || today > capPerDay) {
		r.violated("a cap was passed", call)
	}
}

func (r *run) refundable(order string) (left money.Amount) {
	rows, err := r.tilopay.Order(order)
	r.must(err)
	for _, row := range rows {
		if row.Prefix == "" {
			left += row.Amount
		} else if row.Approved() && row.Prefix == sandbox.RefundPrefix {
			left -= row.Amount
		}
	}
	return left
}

// turnedAway forgets a request that met Tilopay's limit, so that its approval may send it again.
func (r *run) turnedAway(s *sending) {
	r.sent = slices.DeleteFunc(r.sent, func(other *sending) bool { return other == s })
	r.count("writes over the limit")
}

// applied notes Tilopay's true reply, before the network can spoil it.
func (r *run) applied(s *sending, reply []byte) {
	fields, err := jsontree.Parse(reply)
	r.must(err)
	switch {
	case fields.Get("ReasonCode").Scalar() == "1101":
		s.id = fields.Get("transactionId").Scalar()
	case fields.Get("response").Scalar() == "1":
		s.id = fields.Get("tilopayTransaction").Scalar()
	default:
		r.violated(fmt.Sprintf("Tilopay had to refuse (%s)", reply), s.by)
	}
	r.count("movements at Tilopay")
}

// checkAnswer holds what the agent was told against what happened.
func (r *run) checkAnswer(call *attempt, answer *jsontree.Node) {
	moved := 0
	for _, s := range r.sent {
		if s.by == call && s.id != "" {
			moved++
		}
	}
	status := answer.Get("status").Scalar()
	r.count("answers: " + status + answer.Get("error").Get("code").Scalar() + answer.Get("approval").Scalar())
	switch {
	case moved > 0 && status != "done" && status != "partial" && status != "outcome_unknown":
		r.violated("money moved, and the agent was told "+string(answer.Bytes()), call)
	case moved == 0 && status == "done" && answer.Get("replayed") == nil:
		r.violated("nothing moved, and the agent was told that it had", call)
	}
}

// checkRecords runs at the end, once everything is settled.
func (r *run) checkRecords() {
	var moved []string
	for _, s := range r.sent {
		if s.id != "" {
			moved = append(moved, s.id)
		}
	}
	slices.Sort(moved)
	if steps := r.column("SELECT evidence FROM steps WHERE state = 'done' ORDER BY 1"); !slices.Equal(steps, moved) {
		r.Errorf("VIOLATED: Tilopay has the movements\n%v\nand the operations have\n%v", moved, steps)
	}
	logged := r.column(`SELECT substr(entry ->> 'provider', instr(entry ->> 'provider', '#') + 1) FROM audit_log WHERE entry ->> 'decision' = 'done' ORDER BY 1`)
	if !slices.Equal(logged, moved) {
		r.Errorf("VIOLATED: Tilopay has the movements\n%v\nand the audit log has\n%v", moved, logged)
	}
	report, err := audit.Verify(r.Context(), r.processes[0], r.dir, r.session().DB)
	if err != nil || !report.Intact() {
		r.Errorf("VIOLATED: the audit log does not verify: %v, %v", report, err)
	}
}
