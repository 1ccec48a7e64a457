package audit

import (
	"bytes"
	"context"
	"slices"
	"testing"
	"time"

	"tilopay-mcp/internal/base/home"
	"tilopay-mcp/internal/state/database"
	"tilopay-mcp/internal/state/secrets"
)

// honest returns a log of three entries, and its records.
func honest(t testing.TB) (*Log, []Record) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, dir := context.Background(), home.Dir(t.TempDir())
	must(dir.Create())
	db, err := database.Open(ctx, dir.Database())
	must(err)
	t.Cleanup(func() { db.Close() })
	ring := secrets.Folder(dir.Path("keys"))
	must(ring.Set(ctx, "fixed/"+secrets.RootEntry, "00")) // Fuzz workers must all have the same key.
	vault, err := secrets.Load(ctx, ring, dir, "fixed")
	must(err)
	must(vault.Settle(ctx))
	log := Open(db, ring, vault, dir)
	for range 3 {
		must(db.Write(ctx, func(ctx context.Context, tx *database.Tx) error {
			return log.Append(ctx, tx, time.Unix(0, 0), Entry{Event: Call, Decision: "allowed", Amount: "USD 15.00"})
		}))
	}
	must(log.Close(ctx))
	var records []Record
	must(scan(ctx, db, 0, func(r Record) error {
		records = append(records, Record{r.Seq, bytes.Clone(r.Entry), r.Hash, bytes.Clone(r.MAC)})
		return nil
	}))
	return log, records
}

func check(log *Log, records []Record, expect Checkpoint) Report {
	checker := newChecker(macKey(log.vault), Checkpoint{}, expect)
	for _, record := range records {
		checker.add(record)
	}
	return checker.finish()
}

func TestEveryFlippedBitIsNamed(t *testing.T) {
	log, records := honest(t)
	end := Checkpoint{3, records[2].Hash}
	if report := check(log, records, end); !report.Intact() {
		t.Fatal(report)
	}
	for i := range records {
		for _, field := range [][]byte{records[i].Entry, records[i].Hash[:], records[i].MAC} {
			for bit := range 8 * len(field) {
				field[bit/8] ^= 1 << (bit % 8)
				if found, open := check(log, records, end).Open(); !open || found.Seq != records[i].Seq {
					t.Fatalf("bit %d of entry %d: got %v", bit, records[i].Seq, found)
				}
				field[bit/8] ^= 1 << (bit % 8)
			}
		}
	}
}

// FuzzEntry gives a forger a free choice of one entry, and the right hash for it.
func FuzzEntry(f *testing.F) {
	log, records := honest(f)
	f.Add([]byte(`{"event":"epoch","breaks":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}`), int64(4))
	f.Add([]byte{}, int64(-1))
	f.Fuzz(func(t *testing.T, entry []byte, seq int64) {
		forged := Record{seq, entry, newLinker(nil).link(records[2].Hash, seq, entry), records[2].MAC}
		if _, open := check(log, append(slices.Clone(records), forged), Checkpoint{}).Open(); !open {
			t.Fatalf("%q passed", entry)
		}
	})
}

// FuzzExport passes no export but the honest one, whatever its blank lines and line ends.
func FuzzExport(f *testing.F) {
	log, _ := honest(f)
	var export bytes.Buffer
	if _, err := log.Export(context.Background(), &export); err != nil {
		f.Fatal(err)
	}
	lines := func(data []byte) [][]byte {
		return slices.DeleteFunc(bytes.Split(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\n")),
			func(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 })
	}
	want := lines(export.Bytes())
	f.Add(export.Bytes())
	f.Add(bytes.Join(want[1:], []byte("\n")))
	f.Add(bytes.Replace(export.Bytes(), []byte(`{"seq":2,`), []byte(`{"note":"x","seq":2,`), 1))
	f.Fuzz(func(t *testing.T, data []byte) {
		report, err := VerifyExport(bytes.NewReader(data), log.PublicKey())
		got := lines(data)
		same := len(got) == len(want) && slices.EqualFunc(got[:3], want[:3], bytes.Equal)
		if passed := err == nil && report.Intact(); passed && !same || !passed && bytes.Equal(data, export.Bytes()) {
			t.Fatalf("%q: %v, %v", data, report, err)
		}
	})
}
