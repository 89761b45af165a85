package proc

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// zombie is SZOMB in sys/proc.h.
const zombie = 5

func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func keepParentDeathSignal() error { return nil } // there is none

func pipe(ends []int) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := unix.Pipe(ends); err != nil {
		return err
	}
	unix.CloseOnExec(ends[0])
	unix.CloseOnExec(ends[1])
	return nil
}

// processes lists the live processes.
func processes() (table []process) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range all {
		info := &all[i]
		pid := int(info.Proc.P_pid)
		session, err := unix.Getsid(pid)
		if err != nil || pid == 0 || info.Proc.P_stat == zombie {
			continue
		}
		argsAndEnv, _ := unix.SysctlRaw("kern.procargs2", pid) // refused for other users' processes
		table = append(table, process{
			identity: identity{pid, info.Proc.P_starttime.Nano()},
			parent:   int(info.Eproc.Ppid),
			session:  session,
			marks:    marksIn(argsAndEnv),
		})
	}
	return table
}
