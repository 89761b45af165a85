package descriptor

import (
	"errors"
	"os"
	"syscall"
)

// alive errs towards true: the probe has the last word.
func alive(pid int) bool {
	p, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = p.Release() }()
	return !errors.Is(p.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
