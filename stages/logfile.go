package stages

import (
	"fmt"
	"os"
	"path/filepath"
	"unicode/utf8"
)

const (
	// maxLogEnd is how much of its end a full log keeps.
	maxLogEnd = 256 << 10
	logIsFull = "\n[fleet: this log has reached AGENTS_FLEET_SESSION_TELEMETRY_MAX_MB; its end follows when the step stops]\n"
	// noteRoom is enough for that and for the count of what was left out.
	noteRoom = 200
)

// A logFile stays within a limit by leaving out its middle. Its end is held until it is closed.
type logFile struct {
	file    *os.File // writing to a nil one only fails
	room    int64    // for the beginning
	keep    int      // of the end
	end     []byte
	skipped int64 // all that has come since it was full
}

// openLogFile adds to what earlier tries of a step logged. A limit of 0 is none.
func openLogFile(path string, limit int64) *logFile {
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	file, _ := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if limit == 0 {
		return &logFile{file: file, room: 1 << 62}
	}
	l := &logFile{file: file, keep: int(min(limit/4, maxLogEnd))}
	l.room = max(0, limit-int64(l.keep)-noteRoom)
	if info, err := file.Stat(); err == nil && info.Size() > l.room {
		_, l.room = file.Truncate(l.room), 0
	} else if err == nil {
		l.room -= info.Size()
	}
	return l
}

func (l *logFile) Write(p []byte) (int, error) {
	n := int(min(int64(len(p)), l.room))
	for n > 0 && n < len(p) && !utf8.RuneStart(p[n]) {
		n--
	}
	if l.room -= int64(n); n > 0 {
		_, _ = l.file.Write(p[:n])
	}
	if n == len(p) {
		return n, nil
	}
	if l.room = 0; l.skipped == 0 {
		_, _ = l.file.WriteString(logIsFull)
	}
	l.skipped += int64(len(p) - n)
	l.end = keepEnd(append(l.end, p[n:]...), l.keep)
	return len(p), nil
}

func (l *logFile) Close() error {
	end := lastBytes(l.end, l.keep)
	if left := l.skipped - int64(len(end)); left > 0 {
		fmt.Fprintf(l.file, "[fleet: %d bytes were left out]\n", left)
	}
	if len(end) > 0 {
		_, _ = l.file.Write(end)
	}
	return l.file.Close()
}

// keepEnd shortens a buffer now and then, to no less than twice n bytes.
func keepEnd(buffer []byte, n int) []byte {
	if len(buffer) > 4*n {
		return append(buffer[:0], buffer[len(buffer)-2*n:]...)
	}
	return buffer
}

// lastBytes returns at most n, starting at a whole character.
func lastBytes(buffer []byte, n int) []byte {
	start := max(0, len(buffer)-n)
	for i := 0; start > 0 && start < len(buffer) && i < utf8.UTFMax && !utf8.RuneStart(buffer[start]); i++ {
		start++
	}
	return buffer[start:]
}
