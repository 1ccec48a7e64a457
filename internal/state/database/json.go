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

// Words is a query argument for json_each: the folded words of text.
func Words(text string) JSON[[]string] {
	return JSON[[]string]{V: append([]string{}, lang.Words(text)...)}
}
