package aiclient

import (
	"os"
	"strings"

	"golang.org/x/sys/windows"
)

// realPath returns the path under which a terminal finds a file. The Store package of Claude Desktop
// unpacks a bundle into a private copy of AppData, which only its own processes see at the usual path.
func realPath(program string) string {
	file, err := os.Open(program)
	if err != nil {
		return program
	}
	defer file.Close()
	path := make([]uint16, windows.MAX_LONG_PATH)
	_, err = windows.GetFinalPathNameByHandle(windows.Handle(file.Fd()), &path[0], uint32(len(path)), 0)
	if err != nil {
		return program
	}
	return strings.NewReplacer(`\\?\UNC\`, `\\`, `\\?\`, "").Replace(windows.UTF16ToString(path))
}
