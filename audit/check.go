package audit

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"slices"
)

// Problem is a kind of tampering.
type Problem string

// The problems.
const (
	Edited     Problem = "edited"
	Removed    Problem = "removed"
	Forged     Problem = "forged"
	Cut        Problem = "cut"
	RolledBack Problem = "rolled_back"
	Missing    Problem = "missing"
)

// Break is a place where the log is not what was written.
type Break struct {
	Seq          int64   `json:"seq"`
	Problem      Problem `json:"problem"`
	Acknowledged bool    `json:"acknowledged"`
}

func (b Break) String() string {
	text := fmt.Sprintf("entry %d: %s", b.Seq, map[Problem]string{
		Edited:     "it was edited or reordered",
		Removed:    "it was removed",
		Forged:     "it was not written by this installation",
		Cut:        "the log ends before it, so its end was cut off or an older copy was put back",
		RolledBack: "it is not the entry that was checkpointed, so an older copy was put back",
		Missing:    "the log that belongs in this folder is missing",
	}[b.Problem])
	if b.Acknowledged {
		text += " (acknowledged)"
	}
	return text
}

// maxBreaks bounds a report on a log that was rewritten from end to end.
const maxBreaks = 20

// Report is the result of a verification.
type Report struct {
	Entries int64 `json:"entries"`
	Epochs  int   `json:"epochs"`
	// Breaks lists the first breaks of each epoch.
	Breaks []Break `json:"breaks"`
	// Unchecked says why not everything could be checked.
	Unchecked string `json:"unchecked,omitempty"`

	head   Checkpoint
	damage string
}

// Intact reports whether everything was checked and nothing was ever broken.
func (r Report) Intact() bool { return len(r.Breaks) == 0 && r.Unchecked == "" }

// Open returns the first break that has not been acknowledged.
func (r Report) Open() (Break, bool) {
	at := slices.IndexFunc(r.Breaks, func(b Break) bool { return !b.Acknowledged })
	if at < 0 {
		return Break{}, false
	}
	return r.Breaks[at], true
}

// checker verifies records as they stream past. It needs no disk.
type checker struct {
	linker *linker
	expect Checkpoint
	damage hash.Hash
	open   int
	report Report
}

// newChecker checks the records that follow start. With a nil key it checks no macs.
func newChecker(key []byte, start, expect Checkpoint) *checker {
	return &checker{
		linker: newLinker(key), expect: expect, damage: sha256.New(),
		report: Report{Epochs: 1, Breaks: []Break{}, head: start},
	}
}

var epochPrefix = []byte(`{"event":"` + Epoch + `"`)

func (c *checker) add(record Record) {
	head := c.report.head
	computed := c.linker.link(head.Hash, record.Seq, record.Entry)
	found := Break{Seq: record.Seq}
	switch {
	case record.Seq > head.Count+1:
		found = Break{Seq: head.Count + 1, Problem: Removed}
	case record.Seq <= head.Count || computed != record.Hash:
		found.Problem = Edited
	case c.linker.mac != nil && !hmac.Equal(c.linker.sign(computed), record.MAC):
		found.Problem = Forged
	}
	if found.Problem != "" {
		fmt.Fprintf(c.damage, "%d %x %x %x\n", record.Seq, computed, record.Hash, record.MAC)
		c.note(found)
	} else if bytes.HasPrefix(record.Entry, epochPrefix) {
		c.beginEpoch(record.Entry)
	}
	if record.Seq == c.expect.Count && record.Hash != c.expect.Hash && found.Problem == "" {
		c.note(Break{Seq: record.Seq, Problem: RolledBack})
	}
	c.report.Entries++
	c.report.head = Checkpoint{record.Seq, record.Hash}
}

func (c *checker) note(found Break) {
	c.open++
	if c.open <= maxBreaks {
		c.report.Breaks = append(c.report.Breaks, found)
	}
}

func (c *checker) damageDigest() string { return hex.EncodeToString(c.damage.Sum(nil)) }

func (c *checker) beginEpoch(text []byte) {
	var entry Entry
	if json.Unmarshal(text, &entry) != nil {
		return
	}
	c.report.Epochs++
	if entry.Breaks == c.damageDigest() {
		c.open = 0
		for i := range c.report.Breaks {
			c.report.Breaks[i].Acknowledged = true
		}
	}
	// A cut or a rollback leaves no damaged record, so the epoch itself is what remembers it.
	recorded := Break{Seq: entry.Count, Problem: Problem(entry.Reason), Acknowledged: true}
	if !slices.Contains(c.report.Breaks, recorded) {
		c.report.Breaks = append(c.report.Breaks, recorded)
	}
}

func (c *checker) finish() Report {
	switch reached := c.report.head.Count; {
	case reached == 0 && c.expect.Count > 0:
		c.note(Break{Seq: 1, Problem: Missing})
	case reached < c.expect.Count:
		c.note(Break{Seq: reached + 1, Problem: Cut})
	}
	c.report.damage = c.damageDigest()
	return c.report
}
