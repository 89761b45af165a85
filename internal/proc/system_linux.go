package proc

import (
	"bytes"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// keepParentDeathSignal comes before an exec. Only a process's first thread has the
// signal, and the program is left with that of whichever thread became it.
func keepParentDeathSignal() error {
	runtime.LockOSThread()
	return unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(childAttributes().Pdeathsig), 0, 0, 0)
}

func pipe(ends []int) error { return unix.Pipe2(ends, unix.O_CLOEXEC) }

// Fields of /proc/PID/stat, numbered as in proc(5).
const (
	statState     = 3
	statParent    = 4
	statSession   = 6
	statFlags     = 9
	statThreads   = 20
	statStarted   = 22
	statSize      = 23
	statStartCode = 26
	statEnvStart  = 50
	statEnvEnd    = 51

	kernelThreadFlag = 0x200000
)

// maxListings bounds the search on a machine that never stops forking.
const maxListings = 20

// processes lists the live processes. One that has gone by the time it is read
// may have forked first, as a daemon does, so then the newcomers are read too.
func processes() (table []process) {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	r, seen := procReader{dir: int(dir.Fd())}, map[string]bool{}
	for range maxListings {
		_, _ = dir.Seek(0, io.SeekStart)
		names, _ := dir.Readdirnames(-1) // on error, those read so far
		gone := false
		for _, name := range names {
			if name[0] < '0' || name[0] > '9' || seen[name] {
				continue
			}
			p, ok := r.process(name)
			if seen[name], gone = true, gone || !ok; ok {
				table = append(table, p)
			}
		}
		if !gone {
			break
		}
	}
	return table
}

// A procReader reads many small files through one buffer, with fewer system
// calls than os.ReadFile.
type procReader struct {
	dir    int
	buffer []byte
}

func (r *procReader) process(pid string) (p process, ok bool) {
	for tries, patience := 0, 50; tries < patience; tries++ {
		env, err := r.read(pid + "/environ")
		if errors.Is(err, unix.ESRCH) {
			return p, false // a kernel thread, or gone
		}
		empty := err == nil && len(env) == 0
		p.marks = marksIn(env)

		line, _ := r.read(pid + "/stat")
		fields := strings.Fields(string(line[bytes.LastIndexByte(line, ')')+1:]))
		if len(fields) <= statEnvEnd-statState {
			return p, false
		}
		field := func(n int) int64 {
			value, _ := strconv.ParseInt(fields[n-statState], 10, 64)
			return value
		}
		if fields[0] == "Z" && field(statThreads) == 1 || field(statFlags)&kernelThreadFlag != 0 {
			return p, false
		}
		p.pid, _ = strconv.Atoi(pid)
		p.parent, p.session, p.started = int(field(statParent)), int(field(statSession)), field(statStarted)

		// In the middle of an exec, the environment reads as empty.
		if !empty || field(statStartCode) != 0 && field(statEnvStart) == field(statEnvEnd) {
			break
		}
		if field(statStartCode) == 0 && field(statSize) != 0 { // surely an exec, which may be waiting long for a processor
			patience = 1000
		}
		time.Sleep(time.Millisecond)
	}
	return p, true
}

// read returns a file's content, which is valid until the next read.
func (r *procReader) read(name string) ([]byte, error) {
	fd, err := unix.Openat(r.dir, name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	r.buffer = r.buffer[:0]
	for len(r.buffer) == 0 || len(r.buffer) == cap(r.buffer) {
		r.buffer = slices.Grow(r.buffer, 16<<10)
		n, err := unix.Read(fd, r.buffer[len(r.buffer):cap(r.buffer)])
		if n <= 0 {
			return r.buffer, err
		}
		r.buffer = r.buffer[:len(r.buffer)+n]
	}
	return r.buffer, nil
}
