//go:build linux || darwin

package proc

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// exitCheck is how often a child whose pipes are still open is checked for having exited.
const exitCheck = 50 * time.Millisecond

func lookPath(s Spec) (string, error) {
	name := s.Argv[0]
	if strings.Contains(name, "/") {
		return name, nil
	}
	for dir := range strings.SplitSeq(cmp.Or(Getenv(s.Env, "PATH"), os.Getenv("PATH")), ":") {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(s.Dir, dir)
		}
		if path, err := exec.LookPath(dir + "/" + name); err == nil {
			return path, nil
		}
	}
	return "", exec.ErrNotFound
}

// execute starts the child and serves it from the calling goroutine: handing
// off to others is most of what os/exec adds to a short process.
func execute(ctx context.Context, path string, s Spec) (int, error) {
	defer countChild()()

	// The parent-death signal fires when the thread that forked ends. Holding
	// the thread keeps any other goroutine from ending it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	var std stdio
	defer std.release()
	pid, err := std.start(path, s)
	if err != nil {
		return -1, &startError{s.Argv[0], err}
	}
	ended := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		endAll(s.Tag, pid)
		close(ended)
	})
	status, err := wait(pid, &std)
	code := status.ExitStatus()
	if status.Signaled() {
		code = 128 + int(status.Signal())
	}
	if !stop() {
		<-ended
		return code, ctx.Err()
	}
	if err := std.launchError(); err != nil {
		return -1, err
	}
	leftovers.note(pid, s.Tag)
	return code, err
}

// wait relays the child's output until it has exited.
func wait(pid int, std *stdio) (status syscall.WaitStatus, err error) {
	for {
		std.relayFor(exitCheck)
		options := 0
		if len(std.outputs) > 0 {
			options = unix.WNOHANG
		}
		switch got, err := syscall.Wait4(pid, &status, options, nil); {
		case got == pid:
			std.relayFor(pipeGrace)
			std.flush()
			return status, nil
		case err != nil && !errors.Is(err, unix.EINTR):
			return status, os.NewSyscallError("wait4", err)
		}
	}
}
