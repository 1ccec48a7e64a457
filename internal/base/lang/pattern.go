package lang

import (
	"regexp"
	"sync"
)

// Pattern compiles a regular expression when it is first used. One with Unicode classes takes
// tens of kilobytes, which a server that only lists its tools should not pay for at every start.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
