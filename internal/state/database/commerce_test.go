package database_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"tilopay-mcp/internal/state/database"
)

const everyEvent = "SELECT group_concat(commerce || ':' || status, ' ' ORDER BY n) FROM order_events"

// twoCommerces returns a database in which a gym and a shop each have an event for the payment 7.
func twoCommerces(t *testing.T) *database.DB {
	t.Helper()
	db, err := database.Open(t.Context(), filepath.Join(t.TempDir(), "state.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	err = db.WriteUnsynced(t.Context(), func(ctx context.Context, tx *database.Tx) error {
		return errors.Join(
			tx.Exec(ctx, "INSERT INTO order_events VALUES (1, 'gym', '7', 'new', '', '', '', 0)"),
			tx.Exec(ctx, "INSERT INTO order_events VALUES (2, 'shop', '7', 'sent', '', '', '', 0)"),
			tx.Exec(ctx, "INSERT INTO settings VALUES ('gym', 'language', 'es')"))
	})
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func TestAQueryThatForgetsTheCommerceReadsOnlyItsRows(t *testing.T) {
	t.Parallel()
	db := twoCommerces(t)
	for query, want := range map[string]string{
		everyEvent: "gym:new",
		"SELECT count(*) FROM order_events WHERE commerce = 'shop'":                        "0",
		"SELECT count(*) FROM order_events a JOIN \"Order_Events\" b USING (payment)":      "1",
		"SELECT (SELECT max(rowid) FROM order_events)":                                     "1",
		"WITH e AS (SELECT * FROM order_events) SELECT count(*) FROM e":                    "1",
		"with recursive e AS (SELECT n FROM order_events) SELECT count(*) AS steps FROM e": "1",
	} {
		check := func(ctx context.Context, from database.Reader) {
			var got string
			if _, err := from.Get(ctx, &got, query); err != nil || got != want {
				t.Errorf("%s = %q, %v; want %q", query, got, err, want)
			}
		}
		check(t.Context(), db.Of("gym"))
		err := db.WriteUnsynced(t.Context(), func(ctx context.Context, tx *database.Tx) error {
			check(ctx, tx.Of("gym"))
			check(ctx, tx.Of("gym").Of("shop"))
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestAStatementThatForgetsTheCommerceChangesOnlyItsRows(t *testing.T) {
	t.Parallel()
	db := twoCommerces(t)
	const untouched = "gym:new shop:sent"
	undo := errors.New("undo")
	for _, c := range []struct{ statement, left, refusal string }{
		{"DELETE FROM order_events", "shop:sent", ""},
		{"UPDATE order_events SET status = 'lost' WHERE payment = '7'", "gym:lost shop:sent", ""},
		{"UPDATE order_events SET status = (SELECT max(status) || '!' FROM order_events)", "gym:new! shop:sent", ""},
		{"DELETE FROM order_events WHERE n = 2", untouched, ""},
		{"INSERT INTO order_events SELECT NULL, 'gym', payment, status, '', '', '', 0 FROM order_events", untouched + " gym:new", ""},
		{"INSERT INTO order_events VALUES (2, 'gym', '', '', '', '', '', 0) ON CONFLICT DO UPDATE SET status = ''", untouched, ""},
		{"REPLACE INTO order_events VALUES (2, 'gym', '', '', '', '', '', 0)", untouched, "UNIQUE"},
		{"INSERT INTO order_events VALUES (3, 'shop', '', '', '', '', '', 0)", untouched, "another commerce"},
		{"UPDATE order_events SET commerce = 'shop'", untouched, "another commerce"},
		{"SELECT * FROM main.order_events", untouched, "names no schema"},
		{"SELECT 1; DELETE FROM order_events", untouched, "one statement"},
		{"DROP TABLE order_events", untouched, "syntax error"},
		{"SELECT * FROM approvals", untouched, "closed to handlers"},
		{"SELECT * FROM calls", untouched, "closed to handlers"},
		{"DELETE FROM settings", untouched, "closed to handlers"},
		{"INSERT INTO locks VALUES ('a', 1)", untouched, "closed to handlers"},
	} {
		err := db.WriteUnsynced(t.Context(), func(ctx context.Context, tx *database.Tx) error {
			changed, err := tx.Of("gym").Change(ctx, c.statement)
			if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%s: %v, want the refusal %q", c.statement, err, c.refusal)
			}
			var left string
			if _, err := tx.Get(ctx, &left, everyEvent); err != nil {
				return err
			}
			if left != c.left || changed != (left != untouched) {
				t.Errorf("%s left %q (changed: %t), want %q", c.statement, left, changed, c.left)
			}
			// The gate's own statements stay free in the same transaction.
			if err := tx.Exec(ctx, "INSERT INTO order_events VALUES (9, 'shop', '', '', '', '', '', 0)"); err != nil {
				return err
			}
			return undo
		})
		if !errors.Is(err, undo) {
			t.Fatalf("%s: %v", c.statement, err)
		}
	}
}
