//go:build linux || darwin

package proc

import (
	"errors"
	"io"
	"os"
	"reflect"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	bufferSize  = 64 << 10
	maxPipeSize = 1 << 20 // what a process can grow its pipe to
)

var (
	buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}
	devNull = sync.OnceValues(func() (*os.File, error) { return os.OpenFile(os.DevNull, os.O_RDWR, 0) })
)

// stdio is the parent's side of a child's standard streams.
type stdio struct {
	input   *os.File // the pipe that feeds stdin, if any
	outputs []output // the pipes that are still open
	report  *os.File // the pipe on which a launcher says why it failed
}

type output struct {
	fd int
	to io.Writer
}

// start connects the streams of s and starts the child.
func (std *stdio) start(path string, s Spec) (pid int, err error) {
	null, err := devNull()
	if err != nil {
		return 0, err
	}
	files := []uintptr{null.Fd(), null.Fd(), null.Fd()}
	stdin, isFile := s.Stdin.(*os.File)
	if !isFile && s.Stdin != nil {
		if stdin, std.input, err = os.Pipe(); err != nil {
			return 0, err
		}
		defer stdin.Close()
	}
	if stdin != nil {
		files[0] = stdin.Fd()
	}
	for i, to := range []io.Writer{s.Stdout, s.Stderr} {
		if to == nil {
			continue
		}
		if i == 1 && reflect.ValueOf(to).Comparable() && to == s.Stdout {
			files[2] = files[1]
			continue
		}
		var ends [2]int
		if err := pipe(ends[:]); err != nil {
			return 0, err
		}
		defer unix.Close(ends[1])
		std.outputs = append(std.outputs, output{ends[0], to})
		files[1+i] = uintptr(ends[1])
	}
	if path == Self {
		var report *os.File
		if std.report, report, err = os.Pipe(); err != nil {
			return 0, err
		}
		defer report.Close()
		files, s.Env = append(files, report.Fd()), append(s.Env, reportVariable+"=1")
	}
	pid, err = syscall.ForkExec(path, s.Argv, &syscall.ProcAttr{Dir: s.Dir, Env: s.Env, Files: files, Sys: childAttributes()})
	if err == nil && std.input != nil {
		go feed(std.input, s.Stdin)
	}
	return pid, err
}

func feed(pipe *os.File, from io.Reader) {
	defer pipe.Close()
	_, _ = io.Copy(pipe, from) // a child need not read its input
}

// relayFor copies output until the pipes close or d has passed.
func (std *stdio) relayFor(d time.Duration) {
	for deadline := time.Now().Add(d); d > 0 && len(std.outputs) > 0; d = time.Until(deadline) {
		std.relay(d)
	}
}

// flush copies what the pipes already hold, however slow the writers have been.
func (std *stdio) flush() {
	for i := 0; i < maxPipeSize/bufferSize && len(std.outputs) > 0; i++ {
		std.relay(0)
	}
}

// relay waits up to d for output and reads once from each pipe that is ready.
func (std *stdio) relay(d time.Duration) {
	var polls [2]unix.PollFd
	for i, out := range std.outputs {
		polls[i] = unix.PollFd{Fd: int32(out.fd), Events: unix.POLLIN}
	}
	if ready, _ := unix.Poll(polls[:len(std.outputs)], int((d + time.Millisecond - 1).Milliseconds())); ready <= 0 {
		return
	}
	var closed [2]bool
	for i, out := range std.outputs {
		closed[i] = polls[i].Revents != 0 && !out.copyOnce()
	}
	for i := len(std.outputs) - 1; i >= 0; i-- {
		if closed[i] {
			_ = unix.Close(std.outputs[i].fd)
			std.outputs = slices.Delete(std.outputs, i, i+1)
		}
	}
}

// copyOnce reports whether the pipe is still open.
func (out output) copyOnce() bool {
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	n, err := unix.Read(out.fd, buffer[:])
	if n > 0 {
		_, _ = out.to.Write(buffer[:n]) // see Spec.Stdout
	}
	return n > 0 || errors.Is(err, unix.EINTR)
}

// release lets go of the pipes. Those that a leftover process still holds are
// emptied for as long as it does, so that it can go on printing.
func (std *stdio) release() {
	if std.report != nil {
		std.report.Close()
	}
	if std.input != nil {
		std.input.Close()
	}
	for _, out := range std.outputs {
		_ = unix.SetNonblock(out.fd, true) // a blocking file would only cost a thread
		go func() {
			held := os.NewFile(uintptr(out.fd), "held pipe")
			defer held.Close()
			_, _ = io.Copy(io.Discard, held)
		}()
	}
}
