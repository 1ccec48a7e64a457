package operations

import (
	"os"

	"github.com/gofrs/flock"

	"tilopay-mcp/internal/base/home"
)

// Claim takes an operation's OS file lock, unless it is held. Its sender holds
// it from before the operation exists until the last step ends, and the OS
// frees it if the sender dies. So whoever else gets it knows that no one is sending.
func Claim(dir home.Dir, id string) (release func(), claimed bool, err error) {
	lock := flock.New(dir.Path("locks", id))
	claimed, err = lock.TryLock()
	if !claimed {
		return nil, false, err
	}
	return func() {
		_ = lock.Unlock()
		_ = os.Remove(lock.Path()) // An id is never reused, so a file left behind is only untidy.
	}, true, nil
}
