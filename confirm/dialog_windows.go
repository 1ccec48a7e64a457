package confirm

import (
	"runtime"
	"time"

	"golang.org/x/sys/windows"

	"tilopay-mcp/internal/base/desktop"
)

// ShowDialog is this system's Dialog: a message box of this very process, so the text is in no command line.
func ShowDialog(title, body string) error {
	return desktop.Show(func() error { return messageBox(title, body, Lifetime) })
}

// messageBox returns when the person closes the box, or its time is up.
func messageBox(title, body string, lifetime time.Duration) error {
	caption, err := windows.UTF16PtrFromString(title)
	if err != nil {
		return err
	}
	text, err := windows.UTF16PtrFromString(body)
	if err != nil {
		return err
	}
	// A box belongs to its thread, and closes when that is told to quit.
	// Left locked, the thread ends with the goroutine.
	runtime.LockOSThread()
	thread := windows.GetCurrentThreadId()
	expiry := time.AfterFunc(lifetime, func() {
		const wmQuit = 0x0012
		post := windows.NewLazySystemDLL("user32.dll").NewProc("PostThreadMessageW")
		_, _, _ = post.Call(uintptr(thread), wmQuit, 0, 0) // It fails only if the box has gone.
	})
	defer expiry.Stop()
	const style = windows.MB_OK | windows.MB_ICONINFORMATION | windows.MB_SETFOREGROUND | windows.MB_TOPMOST
	pressed, err := windows.MessageBox(0, text, caption, style)
	if pressed == 0 && expiry.Stop() {
		return err
	}
	return nil
}

// HasDesktop reports whether ShowDialog has a screen and a program to use. Windows brings both.
func HasDesktop() bool { return desktop.HasScreen() }
