package engine

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
)

// A Watchdog sets the limits that a step does not set itself. A zero duration is no limit.
type Watchdog struct {
	Warn, Abort time.Duration // of an agent's silence
	MaxTool     time.Duration // of an agent's silence while one of its tool calls runs
	Timeout     time.Duration // of an agent, a command or a gate
	Retries     int           // how often a passing fault is waited out
	// NoAbort lets any step be silent, whatever its idleTimeout.
	NoAbort      bool
	NoEscalation bool
}

// DefaultWatchdog holds the limits that apply unless they are changed.
var DefaultWatchdog = Watchdog{Warn: time.Minute, Abort: 10 * time.Minute, MaxTool: 30 * time.Minute, Timeout: plan.DefaultTimeout, Retries: 8}

// A Pulse is how a running step tells the driver of itself. It is safe for concurrent use.
type Pulse struct {
	alive    atomic.Bool
	tools    atomic.Int64
	spent    atomic.Pointer[machine.Usage]
	warnings chan string
	printed  chan<- Notice
}

// Alive says that the step is not silent.
func (p *Pulse) Alive() { p.alive.Store(true) }

// Tools says how many of an agent's tool calls are running.
func (p *Pulse) Tools(running int) {
	p.tools.Store(int64(running))
	p.Alive()
}

// Spent gives all that the step has spent so far.
func (p *Pulse) Spent(u machine.Usage) { p.spent.Store(&u) }

// Warn passes a warning on to whoever watches the run, unless many are waiting.
func (p *Pulse) Warn(message string) {
	select {
	case p.warnings <- message:
	default:
	}
}

// Print shows lines to whoever watches the run, and waits until they are taken.
// It must not be called once Execute has returned.
func (t *Task) Print(lines string) {
	if t.printed != nil {
		t.printed <- Notice{Printed, t.At, lines}
	}
}

// maxGap is the longest that the driver is ever busy. A longer gap between two
// readings of its clock means that the computer slept or the process was stopped.
const maxGap = 30 * time.Second

// A wallClock tells the time. Nil is this computer's.
type wallClock func() time.Time

func (w wallClock) now() time.Time {
	if w == nil {
		return time.Now()
	}
	return w()
}

// A clock measures how long a run has been at work.
type clock struct {
	elapsed time.Duration
	read    time.Time
	paused  bool
	wall    wallClock // any but this computer's never sleeps
}

func (c *clock) now() time.Duration {
	now := c.wall.now()
	if gap := now.Sub(c.read); !c.paused && (gap <= maxGap || c.wall != nil) {
		c.elapsed += gap
	}
	c.read = now
	return c.elapsed
}

// A watch is the watchdog's view of one running task.
type watch struct {
	end          context.CancelCauseFunc
	began, heard time.Duration
	warned       bool
	waiting      bool          // for its turn to merge
	paused       time.Duration // when that wait began
}

// A stoppage is the cause of a task's context ending when the driver ends it.
type stoppage struct {
	machine.Failure
	hold machine.Hold
}

func (s stoppage) Error() string { return s.Message }

func stopFor(reason machine.Reason, format string, args ...any) stoppage {
	return stoppage{Failure: machine.Failure{Reason: reason, Message: fmt.Sprintf(format, args...)}}
}

func timedOut(limit time.Duration) stoppage {
	return stopFor(machine.ReasonTimeout, "it ran for its whole timeout of %v", limit)
}

var pastDeadline = stoppage{Failure: machine.Failure{Reason: machine.ReasonTimeout, Message: "the timeout of the stage that called this workflow is up", Final: true}}

func (t *Task) late() bool {
	return !t.Inputs.Deadline.IsZero() && !time.Now().Before(t.Inputs.Deadline)
}

// patrol holds every running task to its limits, and the run to its budget.
func (d *driver) patrol() {
	now := d.clock.now()
	for t, w := range d.watched {
		d.passOnWarnings(t)
		if t.alive.Swap(false) {
			w.heard, w.warned = now, false
		}
		silence, overspent := now-w.heard, d.overBudget(t)
		switch timeout, idle := d.limits(t); {
		case t.late():
			w.end(pastDeadline)
		case w.waiting:
		case timeout > 0 && now-w.began >= timeout:
			w.end(timedOut(timeout))
		case idle > 0 && silence >= idle:
			w.end(stopFor(machine.ReasonStalled, "it was silent for its whole idleTimeout of %v", idle))
		case overspent != "":
			w.end(stoppage{machine.Failure{Message: overspent}, machine.Budget})
		case t.Step.Role != nil && t.tools.Load() == 0 && d.Watchdog.Warn > 0 && silence >= d.Watchdog.Warn && !w.warned:
			w.warned = true
			d.notice(Warning, t.At, fmt.Sprintf("has been silent for %v, and may have stalled", d.Watchdog.Warn))
		}
	}
}

func (d *driver) limits(t *Task) (timeout, idle time.Duration) {
	timeout, idle = t.Inputs.Timeout, t.Inputs.IdleTimeout
	if t.Step.HasDefaultLimit() {
		timeout = cmp.Or(timeout, d.Watchdog.Timeout)
	}
	if t.Step.Role != nil {
		idle = cmp.Or(idle, d.Watchdog.Abort)
	}
	if idle > 0 && t.tools.Load() > 0 {
		idle = max(idle, d.Watchdog.MaxTool)
	}
	if d.Watchdog.NoAbort {
		idle = 0
	}
	return timeout, idle
}

func (d *driver) passOnWarnings(t *Task) {
	for len(t.warnings) > 0 {
		d.notice(Warning, t.At, <-t.warnings)
	}
}
