package proc

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// noWrap is too short a time for the system to use up all its pids and come round again.
const noWrap = 100 * time.Millisecond

// Sweeper returns Sweep for a tag that no process has yet. After brief work
// that left nothing, it saves reading the whole process table.
func Sweeper(tag string) func() {
	since := time.Now()
	before := lastPid()
	return func() {
		last := lastPid()
		if before == 0 || last < before || time.Since(since) > noWrap || anyLives(before+1, last) || lastPid() != last {
			Sweep(tag)
		}
	}
}

// lastPid returns the pid that was given out last, or 0 if the system does not say.
func lastPid() int {
	text, _ := os.ReadFile("/proc/sys/kernel/ns_last_pid")
	pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return pid
}

// anyLives leaves out this process's own threads, which have pids too.
func anyLives(first, last int) bool {
	for pid := first; pid <= last; pid++ {
		if !errors.Is(unix.Kill(pid, 0), unix.ESRCH) && unix.Tgkill(os.Getpid(), pid, 0) != nil {
			return true
		}
	}
	return false
}
