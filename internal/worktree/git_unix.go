//go:build unix

package worktree

import (
	"os/exec"
	"syscall"
)

// detach keeps the terminal and its signals from git, and has a cancel ask it to stop.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
