package confirm

import (
	"testing"
	"time"
)

func TestBoxClosesWhenItsCodeExpires(t *testing.T) {
	const lifetime = 500 * time.Millisecond
	opened := time.Now()
	if err := messageBox("tilopay-mcp", "Código de confirmación: 123456", lifetime); err != nil {
		t.Fatal(err)
	}
	if time.Since(opened) < lifetime {
		t.Error("the box did not stay until its code expired")
	}
}
