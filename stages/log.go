package stages

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/redact"
)

// LogPath returns where a step's log is kept in its run's folder. A step that
// printed nothing has none.
func LogPath(stateDir string, at machine.Address) string {
	return filepath.Join(stateDir, "logs", strings.ReplaceAll(at.String(), ":", "=")+".log")
}

// A stepLog takes all that a step prints, as a sign of life and for its log
// file. A log that cannot be written does not fail the step.
type stepLog struct {
	x    *Executor
	task *engine.Task

	mu     sync.Mutex
	chain  []io.WriteCloser // each writes to the next; made on the first write
	closed bool
}

func (x *Executor) openLog(t *engine.Task) *stepLog { return &stepLog{x: x, task: t} }

func (l *stepLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return len(p), nil
	}
	if l.task.Alive(); len(p) == 0 {
		return 0, nil
	}
	if l.chain == nil {
		l.create()
	}
	_, _ = l.chain[0].Write(p)
	return len(p), nil
}

// create removes escape sequences before it looks for secrets, which one may split.
func (l *stepLog) create() {
	sink, ends := io.Discard, []io.WriteCloser(nil)
	if kept := l.x.Config.Retention; !kept.TranscriptsOff || l.task.Step.Role == nil {
		file := openLogFile(LogPath(l.x.StateDir, l.task.At), kept.LogBytes())
		sink, ends = file, append(ends, file)
	}
	if l.x.Config.Verbose {
		e := &echo{task: l.task}
		sink, ends = io.MultiWriter(e, sink), append(ends, e)
	}
	redacted := l.x.Redactor.With(l.task.Inputs.Env).Writer(sink)
	l.chain = append([]io.WriteCloser{redact.PrintableWriter(redacted), redacted}, ends...)
}

func (l *stepLog) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	for _, w := range l.chain {
		_ = w.Close()
	}
}

// longestEcho bounds what an echo holds of a line that has not ended.
const longestEcho = 64 << 10

// An echo shows a step's log in the progress, in whole lines.
type echo struct {
	task *engine.Task
	held []byte
}

func (e *echo) Write(p []byte) (int, error) {
	end := bytes.LastIndexByte(p, '\n') + 1
	if e.held = append(e.held, p[:end]...); end > 0 || len(e.held) > longestEcho {
		e.flush()
	}
	e.held = append(e.held, p[end:]...)
	return len(p), nil
}

func (e *echo) flush() {
	if len(e.held) > 0 {
		e.task.Print(string(e.held))
		e.held = e.held[:0]
	}
}

func (e *echo) Close() error {
	e.flush()
	return nil
}
