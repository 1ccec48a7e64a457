package console

import (
	"slices"
	"testing"
)

func TestACommandGetsALineOfItsOwn(t *testing.T) {
	got := wrap("Run `& 'C:\\Ana Mora\\tilopay-mcp.exe' audit verify`, not `serve`, and then `tilopay-mcp doctor`.", 20)
	want := []string{
		"Run", `  & 'C:\Ana Mora\tilopay-mcp.exe' audit verify`, "not `serve`, and", "then", "  tilopay-mcp doctor",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
