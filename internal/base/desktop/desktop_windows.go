package desktop

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/windows"
)

// HasScreen reports whether a window would be seen.
func HasScreen() bool { return true }

// OpenTerminal runs a command in a console window of its own.
// os/exec would give it standard streams that are not the new console's.
func OpenTerminal(command ...string) error {
	line, err := windows.UTF16PtrFromString(windows.ComposeCommandLine(command))
	if err != nil {
		return err
	}
	var startup windows.StartupInfo
	startup.Cb = uint32(unsafe.Sizeof(startup))
	var process windows.ProcessInformation
	err = windows.CreateProcess(nil, line, nil, nil, false, windows.CREATE_NEW_CONSOLE, nil, nil, &startup, &process)
	if err != nil {
		return err
	}
	return errors.Join(windows.CloseHandle(process.Thread), windows.CloseHandle(process.Process))
}

// Programs lists the files of this user's running programs, as far as they can be learned.
func Programs() []string {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return nil
	}
	defer windows.CloseHandle(snapshot)
	var entry windows.ProcessEntry32
	entry.Size = uint32(unsafe.Sizeof(entry))
	var programs []string
	for err = windows.Process32First(snapshot, &entry); err == nil; err = windows.Process32Next(snapshot, &entry) {
		if program, err := programOf(entry.ProcessID); err == nil {
			programs = append(programs, program)
		}
	}
	return programs
}

func programOf(id uint32) (string, error) {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, id)
	if err != nil {
		return "", err
	}
	defer windows.CloseHandle(process)
	path := make([]uint16, windows.MAX_LONG_PATH)
	size := uint32(len(path))
	err = windows.QueryFullProcessImageName(process, 0, &path[0], &size)
	return windows.UTF16ToString(path), err
}
