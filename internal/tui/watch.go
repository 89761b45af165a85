package tui

import (
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/fleet/fleet/internal/coordinator"
	"github.com/fleet/fleet/internal/runs"
)

const (
	logLines = 10_000
	logBytes = 1 << 20 // of one read; only its end is kept
	logEvery = 200 * time.Millisecond
)

// A watch is the view of one worker: the end of its log, as it grows.
type watch struct {
	pane
	worker  string
	logs    *runs.Logs // belongs to the read, while there is one
	reading bool
	settled bool // all was read after the worker had stopped
	step    string
	partial string // the last line, if it has not ended
	cut     bool   // earlier lines are left out
	err     error
}

// A logRead is what a read of a log found.
type logRead struct {
	watch  *watch
	logs   *runs.Logs
	pieces []runs.LogPiece
	cut    bool
	last   bool
	err    error
}

// read gets what is new in the background. It reads a worker that is not at work only once.
func (w *watch) read(s Session, worker coordinator.Worker) tea.Cmd {
	if w.reading || w.settled && !worker.Active() {
		return nil
	}
	w.reading = true
	r := logRead{watch: w, logs: w.logs, last: !worker.Active()}
	var delay time.Duration
	if w.logs != nil || w.err != nil {
		delay = logEvery
	}
	return tea.Tick(delay, func(time.Time) tea.Msg {
		if r.logs == nil {
			r.logs, r.err = s.Log(worker.Name)
		}
		if r.err == nil {
			r.err = r.logs.Next(r.keeper())
		}
		return r
	})
}

// keeper returns a function that keeps the last logBytes or so of the pieces that it is given.
func (r *logRead) keeper() func(runs.LogPiece) error {
	size := 0
	return func(piece runs.LogPiece) error {
		r.pieces, size = append(r.pieces, piece), size+len(piece.Text)
		for size-len(r.pieces[0].Text) >= logBytes {
			size -= len(r.pieces[0].Text)
			r.pieces[0] = runs.LogPiece{}
			r.pieces, r.cut = r.pieces[1:], true
		}
		return nil
	}
}

func (w *watch) add(r logRead) {
	w.logs, w.err, w.reading, w.settled = r.logs, r.err, false, r.last
	if r.cut {
		w.lines, w.step, w.cut = nil, "", true
	}
	for _, piece := range r.pieces {
		if piece.Step != w.step {
			w.step, w.partial = piece.Step, ""
			w.lines = append(w.lines, line{lead: faint.on("── "), text: oneLine(piece.Step), ink: faint})
		}
		if w.partial != "" {
			w.lines = w.lines[:len(w.lines)-1]
		}
		text, ended := strings.CutSuffix(w.partial+clean(piece.Text), "\n")
		if w.partial = ""; text != "" || ended {
			w.lines = append(w.lines, line{}.filled(text)...)
		}
		if text != "" && !ended {
			w.partial = w.lines[len(w.lines)-1].text
		}
	}
	w.cut = w.forget(logLines) || w.cut
}

func (w *watch) view(workers roster, width, height int) []string {
	at := workers.index(w.worker)
	worker := workers[at]
	name := mark(worker.Status) + " " + bold.on(oneLine(worker.Name)) + "  " + faint.on(dotted(kindOf(worker), fmt.Sprintf("%d of %d", at+1, len(workers))))
	head := []string{spread(name, standing(worker), width), "  " + oneLine(worker.Task)}
	if worker.Result != "" {
		head = append(head, faint.on("  ↳ ")+oneLine(worker.Result))
	}
	switch {
	case w.err != nil && !worker.Active():
		head = append(head, red.on("  "+oneLine(w.err.Error())))
	case w.cut:
		head = append(head, faint.on("  This is the end of the log. For all of it: fleet logs "+worker.Run))
	case len(w.lines) == 0:
		head = append(head, faint.on("  Nothing is in the log."))
	}
	head = append(head, "")
	return append(head, w.pane.view(width, max(height-len(head), 0))...)[:height]
}
