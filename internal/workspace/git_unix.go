//go:build unix

package workspace

import "syscall"

// ownGroup keeps a Ctrl-C at the terminal from ending git, since files must
// still be put back after one.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
