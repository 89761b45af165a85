package files

import (
	"errors"
	"os"
	"runtime"
)

// Flush returns once some regular files or folders are on disk.
func Flush(root *os.Root, names []string) error {
	if done, err := flushTogether(root, len(names)); done {
		return err
	}
	access := os.O_RDONLY
	if runtime.GOOS == "windows" { // which flushes only what it may write
		access = os.O_WRONLY
	}
	for _, name := range names {
		f, err := root.OpenFile(name, access, 0)
		if err == nil {
			err = errors.Join(f.Sync(), f.Close())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
