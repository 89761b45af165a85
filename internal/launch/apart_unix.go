//go:build unix

package launch

import "syscall"

// apart gives a process no terminal, so that it neither prompts nor hears a hang-up.
func apart() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
