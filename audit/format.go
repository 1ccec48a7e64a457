// Package audit keeps a tamper-evident log of every call and every change.
//
// # Format
//
// The table audit_log holds records numbered from 1. A record's entry is one
// line of JSON (see [Entry]), and
//
//	hash = SHA-256(previous hash ‖ seq as 8 big-endian bytes ‖ entry)
//	mac  = HMAC-SHA-256(key, hash)
//
// where the hash before the first record is 32 zero bytes and the key is in the
// keyring. The hashes show an edit, a removal or a reordering. The macs show a
// chain that was rebuilt by someone who has the file but not the key.
//
// A chain cannot show that its end was cut off, so a [Checkpoint] is kept in
// the keyring too.
//
// # Epochs
//
// An entry whose event is "epoch" is the owner's acknowledgement of the breaks
// before it. Its "breaks" field is a digest of the damaged records as they
// stood, so that later damage to an old epoch is told apart from the old damage.
//
// # Exports
//
// An export is JSON Lines: one {"seq", "hash", "entry"} for each record, then
// one {"checkpoint"} that holds a signed note (golang.org/x/mod/sumdb/note).
// The note's text is "tilopay-mcp audit v1", then a line of JSON with the
// count, the last hash, the SHA-256 of the record lines (each ended by LF), and
// the breaks that verification found on the exporting machine.
package audit

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
)

// Event is the kind of an entry.
type Event string

// The events.
const (
	// Call is a tool call, allowed or refused.
	Call Event = "call"
	// Step is the outcome of one step of a write.
	Step Event = "step"
	// Admin is a change made from the command line.
	Admin Event = "admin"
	// Epoch acknowledges the breaks before it.
	Epoch Event = "epoch"
)

// Entry is what is recorded. It holds no secret, no free text and no personal
// data: callers replace those with keyed pseudonyms.
type Entry struct {
	Event    Event  `json:"event"` // First, so that verification finds epochs without parsing.
	Time     string `json:"time"`
	Request  string `json:"request,omitempty"`
	Operator string `json:"operator,omitempty"`
	Client   string `json:"client,omitempty"`
	Commerce string `json:"commerce,omitempty"`
	Tool     string `json:"tool,omitempty"`
	Scope    string `json:"scope,omitempty"`
	Resource string `json:"resource,omitempty"`
	// Action is what a step does, Target what it is done to, and Party a pseudonym of whom.
	Action   string `json:"action,omitempty"`
	Target   string `json:"target,omitempty"`
	Party    string `json:"party,omitempty"`
	Amount   string `json:"amount,omitempty"`
	Decision string `json:"decision"`
	Reason   string `json:"reason,omitempty"`
	Approval string `json:"approval,omitempty"`
	// ApprovalKind and Channel say how the yes was given, or asked for.
	ApprovalKind string `json:"approval_kind,omitempty"`
	Channel      string `json:"channel,omitempty"`
	// Operation and Step (from 1) place the entry in a write.
	Operation string `json:"operation,omitempty"`
	Step      int    `json:"step,omitempty"`
	Provider  string `json:"provider,omitempty"`
	Observed  string `json:"observed,omitempty"`
	// Count is the number of refusals that the entry stands for, or an epoch's first bad record.
	Count  int64  `json:"count,omitempty"`
	Breaks string `json:"breaks,omitempty"`
	Policy string `json:"policy,omitempty"`
}

// TimeLayout is how Entry.Time is written, in UTC. It sorts as text.
const TimeLayout = "2006-01-02T15:04:05.000Z"

// Hash identifies a record and everything before it.
type Hash [sha256.Size]byte

// MarshalText writes a hash in hex.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText reads what MarshalText wrote.
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(h)) {
		return fmt.Errorf("a hash of %d hex digits", len(text))
	}
	_, err := hex.Decode(h[:], text)
	return err
}

// hashOf reads a stored hash, which tampering may have left at any length.
func hashOf(stored []byte) Hash {
	if len(stored) != sha256.Size {
		return sha256.Sum256(stored)
	}
	return Hash(stored)
}

// Record is one row of the log.
type Record struct {
	Seq   int64
	Entry []byte
	Hash  Hash
	MAC   []byte
}

// Checkpoint is a position that the log is known to have reached.
type Checkpoint struct {
	Count int64 `json:"count"`
	Hash  Hash  `json:"hash"`
}

// linker computes hashes and macs, reusing its buffers.
type linker struct {
	mac     hash.Hash // nil without a key
	scratch []byte
}

func newLinker(key []byte) *linker {
	if key == nil {
		return &linker{}
	}
	return &linker{mac: hmac.New(sha256.New, key)}
}

func (l *linker) link(previous Hash, seq int64, entry []byte) Hash {
	l.scratch = append(binary.BigEndian.AppendUint64(append(l.scratch[:0], previous[:]...), uint64(seq)), entry...)
	return sha256.Sum256(l.scratch)
}

// sign's result lasts until the next call.
func (l *linker) sign(h Hash) []byte {
	l.scratch = append(l.scratch[:0], h[:]...)
	l.mac.Reset()
	l.mac.Write(l.scratch)
	l.scratch = l.mac.Sum(l.scratch[:0])
	return l.scratch
}
