//go:build unix

package git

import (
	"os/exec"
	"syscall"
)

// detach keeps the terminal and its signals from git, since files must still be
// put back after a Ctrl-C, and has a cancel ask it to stop.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
