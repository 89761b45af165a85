package workspace

import (
	"os"
	"path/filepath"
	"syscall"
)

func openFolder(path string) (*os.File, error) { return os.Open(path) }

// stampOf has the time of creation for that of change, as git does here.
func stampOf(_ *os.File, dir, name string) (stamp, error) {
	info, err := os.Lstat(filepath.Join(dir, name))
	if err != nil {
		return stamp{}, err
	}
	created := info.Sys().(*syscall.Win32FileAttributeData).CreationTime
	return stamp{modeOf(info.Mode()), created.Nanoseconds(), info.ModTime().UnixNano(), 0, uint32(info.Size())}, nil
}
