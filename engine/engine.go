// Package engine drives a machine on this computer. It evaluates expressions,
// shares out the workers, times the steps, and commits every result to the
// journal before any effect that depends on it begins.
package engine

import (
	"context"
	"time"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// DefaultMaxWorkers is how many agents and commands run at once by default.
const DefaultMaxWorkers = 12

// Params says what to drive, and with what.
type Params struct {
	// Machine is new, or has had the run's journal applied to it.
	Machine *machine.Machine
	// With holds the params of a new run, as Bind returns them.
	With map[string]any

	Journal    Journal
	Executor   Executor
	MaxWorkers int       // 0 for DefaultMaxWorkers
	Watchdog   *Watchdog // nil for DefaultWatchdog
	Budget     plan.Budget
	// MaxNoops, unless 0, is the maxIdle of the rules that give none, in a workflow that is a loop.
	MaxNoops int
	// CanPart, if set, says whether the Executor can keep agents Apart. It is
	// asked each time that one should be.
	CanPart func() bool
	// MayMerge, if set, says that other runs write to the tree too. Every agent that
	// edits then works Apart, and its turn to merge comes only once this returns true.
	MayMerge func() bool

	// Observe, if set, sees each event just before the machine does.
	Observe func(machine.Event)
	// Notice, if set, hears what a person should know that is no event.
	Notice func(Notice)
	// Lane, if set, names the service that a task calls. A rate limit slows all in its lane.
	Lane func(*Task) string
	// Stub, if set, may give the outcome of an effect or a call in its place.
	Stub func(*Task) (Outcome, bool)
	// StubTree, if set, may give the tree that a loop measures, in place of a snapshot.
	StubTree func(machine.Place) (string, bool)
}

// A Notice is news of a step, or with no address of the run.
type Notice struct {
	Kind    NoticeKind
	At      machine.Address
	Message string
}

// A NoticeKind says what a Notice is about.
type NoticeKind int

// The notices.
const (
	Warning NoticeKind = iota
	Stuck              // given once for an episode, however often its step stalls
	Parked             // nothing is running, and the run will go on by itself
	Unparked
	Printed // lines of a step's output
)

// A Journal keeps one run.
type Journal interface {
	value.Blobs
	// Commit appends events, all or none, and returns once they are on disk.
	Commit(events []machine.Event) error
	// Requests hands over the events that other processes ask for, once.
	Requests() ([]machine.Event, error)
}

// An Executor makes a run's effects happen.
type Executor interface {
	// Execute does a step. When ctx ends it stops all that it started. Many may run at once.
	Execute(ctx context.Context, t *Task) Outcome
	// Recover clears up after a step whose process died, before anything else runs.
	Recover(ctx context.Context, t *Task) Outcome
	// Snapshot identifies the tree of a Space as it is now.
	Snapshot(ctx context.Context, s Space) (string, error)
	// Fact returns run.id, workspace, scratch, branch, base or diff, as seen from a Space.
	Fact(ctx context.Context, s Space, name string) (string, error)
}

// A Task is a step, ready to be done.
type Task struct {
	At     machine.Address
	Stage  *plan.Stage
	Step   *plan.Step
	Inputs plan.Inputs
	Space  Space
	// Apart says that an agent is to work in a worktree of its own, and to merge
	// that into Space after AwaitTurn.
	Apart bool
	// Tentative says that its stage's work stays only if the gates pass. Refused tells a Withdraw that they did not.
	Tentative, Refused bool

	// Session is the conversation that an agent goes on from. Feedback, if
	// HasFeedback, is what the gates said of its last attempt in it.
	Session     string
	Feedback    string
	HasFeedback bool
	// Reverted lists the protected files that were put back after its last attempt.
	Reverted []string

	// Once says that it is not safe to repeat. Holds counts what has held this attempt so far.
	Once  bool
	Holds map[machine.Hold]int
	// Budget holds the tightest limits that an agent is under, and MaxCostUSD, unless 0, its share of the dollars that are left.
	Budget     plan.Budget
	MaxCostUSD float64
	// Steer brings an agent the messages that people send it as it works.
	Steer chan string
	// Steers are those that it was sent before it was cut short, or failed.
	Steers []string

	Pulse

	stored value.Value // Inputs, as they are journalled
	calls  []Account   // of the calls with a budget that it is under
	seat   seat
	ear    ear
	turn   *turn // if it is Apart
}

// An Outcome is what became of a Task.
type Outcome struct {
	machine.Failure
	// Hold, if set, makes the step wait instead; Message says why.
	// RetryAt is when that hold lifts, if it is known.
	Hold    machine.Hold
	RetryAt time.Time
	// Abort, if set, stops the run with nothing recorded of the step, as a crash would.
	Abort error

	Output   any // in normal form
	Text     any // a string, or nil if it is just Output as text
	ExitCode *int
	Session  string
	Reverted []string
	Reapply  string
	Usage    machine.Usage
}

// An Abort is an error that is no fault of the workflow's. From Snapshot too, it stops the run, which can be resumed.
type Abort string

func (a Abort) Error() string { return string(a) }

func (o Outcome) encode(blobs value.Blobs) (_ *machine.Result, err error) {
	r := &machine.Result{Failure: o.Failure, ExitCode: o.ExitCode, Session: o.Session, Reverted: o.Reverted, Reapply: o.Reapply, Usage: o.Usage}
	if o.Output != nil {
		r.Output, err = value.Encode(blobs, o.Output)
	}
	if o.Text != nil && err == nil {
		r.Text, err = value.Encode(blobs, o.Text)
	}
	return r, err
}
