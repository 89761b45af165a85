package files

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// manyFiles is how many make it worth waiting for all else that is unwritten on their file system.
const manyFiles = 256

func flushTogether(root *os.Root, count int) (done bool, err error) {
	if count < manyFiles {
		return false, nil
	}
	top, err := root.Open(".")
	if err != nil {
		return true, err
	}
	defer top.Close()
	return true, os.NewSyscallError("syncfs", unix.Syncfs(int(top.Fd())))
}

// Boot names this start of the computer, or is "" if that is not known.
// A file that was not flushed can be trusted for as long as it is the same.
func Boot() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
}
