package database

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestABoundQueryUsesItsIndex(t *testing.T) {
	t.Parallel()
	db, err := Open(t.Context(), filepath.Join(t.TempDir(), "state.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	gym := &binding{db: db, commerce: "gym"}
	for query, want := range map[string]string{
		"SELECT id FROM contacts WHERE email = 'a'":                                 "(commerce=? AND email=?)",
		"SELECT id FROM links ORDER BY created DESC, rowid DESC":                    "links_by_time (commerce=?)",
		"SELECT url FROM products p CROSS JOIN links l ON l.id = link_id":           "(commerce=? AND id=?)",
		"SELECT value FROM links LEFT JOIN memos ON topic = 'a' AND key = links.id": "(commerce=? AND topic=? AND key=?)",
	} {
		confined, err := gym.confine(t.Context(), query)
		if err != nil {
			t.Fatal(err)
		}
		var steps []struct {
			ID, Parent, NotUsed int
			Detail              string
		}
		if err := db.Select(t.Context(), &steps, "EXPLAIN QUERY PLAN "+confined); err != nil {
			t.Fatal(err)
		}
		plan := ""
		for _, step := range steps {
			plan += step.Detail + "; "
		}
		if !strings.Contains(plan, want) || strings.Contains(plan, "SCAN") || strings.Contains(plan, "B-TREE") {
			t.Errorf("%s runs as %s, want %s", query, plan, want)
		}
	}
}
