package database

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"

	"tilopay-mcp/internal/base/lang"
)

// JSON is a column that holds a value as JSON text.
type JSON[T any] struct{ V T }

// Value implements driver.Valuer.
func (j JSON[T]) Value() (driver.Value, error) {
	data, err := json.Marshal(j.V)
	return string(data), err
}

// Scan implements sql.Scanner.
func (j *JSON[T]) Scan(source any) error {
	text, ok := source.(string)
	if !ok {
		return fmt.Errorf("a JSON column holds %T", source)
	}
	return json.Unmarshal([]byte(text), &j.V)
}

// Words is the argument of HasWords and HasParts: the folded words of text.
func Words(text string) JSON[[]string] {
	return JSON[[]string]{V: append([]string{}, lang.Words(text)...)}
}

// HasWords is lang.HasWords as a condition on a folded column: it has each of the Words, whole.
func HasWords(column string) string {
	return "NOT EXISTS (SELECT 1 FROM json_each(?) WHERE NOT instr(' ' || " + column + " || ' ', ' ' || value || ' '))"
}

// HasParts is the condition that a folded column holds each of the Words, if only inside a longer word.
func HasParts(column string) string {
	return "NOT EXISTS (SELECT 1 FROM json_each(?) WHERE NOT instr(" + column + ", value))"
}
