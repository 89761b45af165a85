package files

import (
	"os"
	"syscall"
)

func flushTogether(*os.Root, int) (done bool, err error) { return false, nil }

// Boot names this start of the computer, or is "" if that is not known.
func Boot() string {
	id, _ := syscall.Sysctl("kern.bootsessionuuid")
	return id
}
