// Package progress shows a run as it goes: a line for each thing that happens,
// and on a terminal a last line that says what is running now.
package progress

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/internal/redact"
	"github.com/fleet/fleet/internal/runs"
)

const failureLines = 8

// Params say where progress goes.
type Params struct {
	Out io.Writer
	// Width, on a terminal, returns its width. It is nil elsewhere.
	Width func() int
	Color bool
	// Since is when the clock at the start of each line read zero.
	Since time.Time
}

// A Display is a runs.Watcher that writes for a person.
type Display struct {
	Params
	run   *runs.Run
	began map[machine.Address]time.Time // visits in progress
	// now is the time of the latest event. Events from elsewhere come late and in batches, so their arrival times nothing.
	now time.Time

	mu      sync.Mutex // guards the rest, and Out
	running map[machine.Address]time.Time
	spent   machine.Usage
	footer  bool // one is on the screen
	stop    chan struct{}
}

// New starts a display. Close ends it.
func New(r *runs.Run, p Params) *Display {
	d := &Display{
		Params: p, run: r, spent: r.Machine.Usage, stop: make(chan struct{}),
		began: map[machine.Address]time.Time{}, running: map[machine.Address]time.Time{},
	}
	if p.Width != nil {
		go d.animate()
	}
	return d
}

func visitOf(at machine.Address) machine.Address {
	return machine.Address{Path: at.Path, Stage: at.Stage, Visit: at.Visit}
}

// Event implements runs.Watcher.
func (d *Display) Event(e machine.Event) {
	d.now = time.UnixMilli(e.Time)
	place := d.run.Machine.Locate(e.Address)
	if place.Step == nil || e.Result != nil && e.Result.Omitted {
		return
	}
	step := place.Planned()
	name := label(e.Address)
	if step.Name != "" {
		name += fmt.Sprintf(" [%s]", step.Name)
	}
	if e.Kind == machine.Steered {
		d.line(plain, name+" was sent a message")
	}
	if e.Kind.Intervenes() {
		return
	}
	took := d.track(e, step)
	switch e.Kind {
	case machine.Started:
		if _, ok := d.began[visitOf(e.Address)]; !ok {
			d.began[visitOf(e.Address)] = d.now
		}
		if d.Width == nil {
			d.line(plain, name+" started")
		}
	case machine.Interrupted:
		d.line(yellow, name+" was interrupted")
	case machine.Held:
		d.line(yellow, fmt.Sprintf("%s is waiting (%s): %s", name, e.Hold, cmp.Or(e.Result.Message, "see fleet show "+d.run.ID)))
	case machine.Finished:
		retried := !e.Result.OK() && e.Attempt <= place.Stage.Visit.Retries
		if !step.IsPure() && (len(place.Plan.Steps) > 1 || e.Item > 0) || retried {
			d.finished(name, took, e.Result)
		}
	}
	if e.Result != nil && len(e.Result.Reverted) > 0 {
		d.line(yellow, fmt.Sprintf("%s changed %s; put back", name, Count(len(e.Result.Reverted), "protected file")))
	}
}

// track keeps what the footer shows, and returns how long a step that has ended took.
func (d *Display) track(e machine.Event, step *plan.Step) (took time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if since, ok := d.running[e.Address]; ok {
		took = max(d.now.Sub(since), 0)
		delete(d.running, e.Address)
	}
	if e.Kind == machine.Started && step.Kind != plan.Call {
		d.running[e.Address] = d.now
	}
	if e.Result != nil {
		d.spent = d.run.Machine.Usage
		d.spent.Add(e.Result.Usage)
	}
	return took
}

func (d *Display) finished(name string, took time.Duration, result *machine.Result) {
	if result.OK() {
		d.line(dim, fmt.Sprintf("%s succeeded in %s", name, Duration(took)))
	} else {
		d.line(red, fmt.Sprintf("%s %s in %s: %s", name, Outcome(machine.Failed, result.Reason), Duration(took), result.Message))
	}
}

// Change implements runs.Watcher.
func (d *Display) Change(c machine.Change) {
	text, color := label(c.At)+" "+Outcome(c.Status, c.Failure.Reason), dim
	if since, ok := d.began[c.At]; ok {
		text += " in " + Duration(max(d.now.Sub(since), 0))
		delete(d.began, c.At)
	}
	if c.Result != nil && c.Stage.Steps[0].Role != nil {
		text += fmt.Sprintf(" (so far %s)", Spend(d.run.Machine.Usage))
	}
	if c.Failure.Message != "" {
		text += ": " + c.Failure.Message
	}
	if c.Rule != nil && c.Rule.Route != plan.Fail {
		text += " -> " + c.Rule.Def.To.Value
	}
	switch c.Status {
	case machine.Succeeded:
		color = green
	case machine.Failed:
		color = red
	}
	d.write(d.stamp(color, text) + d.evidence(c))
}

// evidence returns the last of what a failed stage printed.
func (d *Display) evidence(c machine.Change) string {
	if c.Status != machine.Failed || c.Result == nil || c.Stage.ForEach != nil || c.Stage.Steps[0].Kind == plan.Call {
		return ""
	}
	text, _ := d.run.Text(c.Result) // the run reports a damaged value when it needs it
	if strings.Contains(c.Failure.Message, strings.TrimSpace(text)) {
		return ""
	}
	return lastLines(d.safe(text), failureLines)
}

// Notice implements runs.Watcher.
func (d *Display) Notice(n engine.Notice) {
	switch n.Kind {
	case engine.Printed:
		for line := range strings.Lines(n.Message) {
			d.line(dim, label(n.At)+" | "+strings.TrimSuffix(line, "\n"))
		}
	case engine.Stuck:
		d.line(red, label(n.At)+" "+n.Message)
	default:
		d.line(yellow, label(n.At)+" "+n.Message)
	}
}

// Note implements runs.Watcher.
func (d *Display) Note(text string) { d.line(plain, text) }

func (d *Display) line(c color, text string) { d.write(d.stamp(c, text)) }

func (d *Display) stamp(c color, text string) string {
	tenths := time.Since(d.Since).Milliseconds() / 100
	return d.paint(dim, fmt.Sprintf("%3d:%02d.%d", tenths/600, tenths/10%60, tenths%10)) + "  " + d.paint(c, d.safe(text))
}

func (d *Display) safe(text string) string { return d.run.Redactor().String(redact.Printable(text)) }
