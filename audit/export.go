package audit

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/note"
)

const (
	exportHeading = "tilopay-mcp audit v1\n"
	// maxLine is far above any entry that this program writes.
	maxLine = 1 << 20
)

type exportLine struct {
	Seq        int64           `json:"seq"`
	Hash       Hash            `json:"hash"`
	Entry      json.RawMessage `json:"entry"`
	Checkpoint string          `json:"checkpoint"`
}

// statement is what an export's signature vouches for.
type statement struct {
	Checkpoint
	Lines  Hash    `json:"lines"`
	Breaks []Break `json:"breaks"`
}

func (l *Log) signingKeys() (private, public string) {
	// The only randomness that GenerateKey reads is the seed, and 32 bytes of it cannot run short.
	private, public, _ = note.GenerateKey(bytes.NewReader(l.vault.Keys.Derive("audit signature")), "tilopay-mcp")
	return private, public
}

// PublicKey returns the key that checks this installation's exports.
func (l *Log) PublicKey() string {
	_, public := l.signingKeys()
	return public
}

// Export writes the log with a signed checkpoint. The signature covers any
// breaks too, so exporting cannot make a tampered log look sound.
func (l *Log) Export(ctx context.Context, w io.Writer) (Report, error) {
	out := bufio.NewWriter(w)
	lines := sha256.New()
	both := io.MultiWriter(out, lines)
	report, err := verify(ctx, l.ring, l.dir, l.db, func(record Record) error {
		entry := record.Entry
		if !json.Valid(entry) || bytes.ContainsAny(entry, "\r\n") {
			entry, _ = json.Marshal(string(entry)) // A string always encodes.
		}
		_, err := fmt.Fprintf(both, `{"seq":%d,"hash":"%x","entry":%s}`+"\n", record.Seq, record.Hash, entry)
		return err
	})
	if err != nil {
		return report, err
	}
	if report.Unchecked != "" {
		return report, errors.New("the export was not signed: " + report.Unchecked)
	}
	text, err := json.Marshal(statement{report.head, Hash(lines.Sum(nil)), report.Breaks})
	if err != nil {
		return report, err
	}
	private, _ := l.signingKeys()
	signer, err := note.NewSigner(private)
	if err != nil {
		return report, err
	}
	signed, err := note.Sign(&note.Note{Text: exportHeading + string(text) + "\n"}, signer)
	if err != nil {
		return report, err
	}
	if err := json.NewEncoder(out).Encode(map[string]string{"checkpoint": string(signed)}); err != nil {
		return report, err
	}
	return report, out.Flush()
}

// VerifyExport checks what Export wrote. It needs nothing but the public key.
func VerifyExport(r io.Reader, publicKey string) (Report, error) {
	verifier, err := note.NewVerifier(strings.TrimSpace(publicKey))
	if err != nil {
		return Report{}, errors.New(
			"that is not a public key; `tilopay-mcp audit public-key` prints it on the machine that made the export")
	}
	check := newChecker(nil, Checkpoint{}, Checkpoint{})
	lines := sha256.New()
	var signed string
	scanner := bufio.NewScanner(r)
	scanner.Buffer(nil, maxLine)
	for scanner.Scan() {
		var line exportLine
		switch text := scanner.Bytes(); {
		case len(bytes.TrimSpace(text)) == 0:
		case signed != "":
			check.note(Break{Seq: check.report.head.Count + 1, Problem: Forged})
		case json.Unmarshal(text, &line) != nil:
			check.note(Break{Seq: check.report.head.Count + 1, Problem: Edited})
		case line.Checkpoint != "":
			signed = line.Checkpoint
		default:
			fmt.Fprintf(lines, "%s\n", text)
			check.add(Record{Seq: line.Seq, Entry: line.Entry, Hash: line.Hash})
		}
	}
	if err := scanner.Err(); err != nil {
		return Report{}, fmt.Errorf("read the export: %w", err)
	}
	vouched, ok := openStatement(signed, verifier)
	check.expect = vouched.Checkpoint
	report := check.finish()
	_, alreadyNamed := report.Open()
	switch {
	case ok && vouched.Lines == Hash(lines.Sum(nil)) && len(vouched.Breaks) > 0:
		report.Breaks = slices.Concat(vouched.Breaks, slices.DeleteFunc(report.Breaks, func(b Break) bool {
			return b.Seq <= vouched.Count
		}))
	case alreadyNamed:
	case signed == "":
		report.Breaks = append(report.Breaks, Break{Seq: report.head.Count + 1, Problem: Cut})
	case !ok || vouched.Lines != Hash(lines.Sum(nil)):
		report.Breaks = append(report.Breaks, Break{Seq: max(1, report.head.Count), Problem: Forged})
	}
	return report, nil
}

func openStatement(signed string, verifier note.Verifier) (vouched statement, ok bool) {
	opened, err := note.Open([]byte(signed), note.VerifierList(verifier))
	if err != nil {
		return vouched, false
	}
	text, ok := strings.CutPrefix(opened.Text, exportHeading)
	ok = ok && json.Unmarshal([]byte(text), &vouched) == nil
	return vouched, ok
}
