package machine

import (
	"strconv"
	"strings"

	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// An Address places a command or an event in a run. Fields that do not apply are zero.
type Address struct {
	// Path is the address of the call that leads to the workflow; "" is the root.
	Path    string `json:"path,omitempty"`
	Stage   string `json:"stage,omitempty"`
	Visit   int    `json:"visit,omitempty"`   // from 1
	Item    int    `json:"item,omitempty"`    // from 1
	Attempt int    `json:"attempt,omitempty"` // from 1
	Step    int    `json:"step,omitempty"`    // an index into the stage's Steps, or for Match its Rules
}

// String writes path/stage@visit[index]#attempt.step, leaving out each first.
// No two steps of a run are written alike.
func (a Address) String() string {
	s := a.Stage
	if a.Path != "" {
		s = a.Path + "/" + s
	}
	if a.Visit > 1 {
		s += "@" + strconv.Itoa(a.Visit)
	}
	if a.Item > 0 {
		s += "[" + strconv.Itoa(a.Item-1) + "]"
	}
	if a.Attempt > 1 {
		s += "#" + strconv.Itoa(a.Attempt)
	}
	if a.Step > 0 {
		s += "." + strconv.Itoa(a.Step)
	}
	return s
}

// Within reports whether a is at or under what a person wrote: the name of its
// stage or of a stage that calls it, or the start of its written form.
func (a Address) Within(name string) bool {
	written := a.String()
	for start := 0; ; {
		if rest, ok := strings.CutPrefix(written[start:], name); ok && (rest == "" || strings.ContainsAny(rest[:1], "/@[#.")) {
			return true
		}
		slash := strings.IndexByte(written[start:], '/')
		if slash < 0 {
			return false
		}
		start += slash + 1
	}
}

// A CommandKind says what the machine needs done.
type CommandKind string

// The commands, each with the events that answer it.
const (
	Measure  CommandKind = "measure"  // snapshot the tree: Measured
	Enter    CommandKind = "enter"    // evaluate when, forEach and the settings: Entered
	Start    CommandKind = "start"    // do a step: Started if it has effects, then Finished, Held or Interrupted
	Match    CommandKind = "match"    // evaluate a rule's when and maxPasses: Matched
	Conclude CommandKind = "conclude" // evaluate a workflow's outputs: Concluded
)

// A Command is work for the driver.
type Command struct {
	Kind CommandKind
	At   Address
}

// An EventKind says what happened.
type EventKind string

// The events.
const (
	Began       EventKind = "began" // always the first; Inputs holds the params
	Measured    EventKind = "measured"
	Entered     EventKind = "entered"
	Started     EventKind = "started"
	Finished    EventKind = "finished"
	Held        EventKind = "held"        // the step waits for something; see Hold
	Released    EventKind = "released"    // a held step is to be done again
	Interrupted EventKind = "interrupted" // a started step's outcome is unknown
	Matched     EventKind = "matched"
	Concluded   EventKind = "concluded"
	Cancel      EventKind = "cancelled"
	Steered     EventKind = "steered" // a running agent was sent Result.Message
	Halted      EventKind = "halted"  // a person is stopping a running step; it changes no state
)

// Intervenes reports whether it is a person's doing to a running step, which goes on running.
func (k EventKind) Intervenes() bool { return k == Steered || k == Halted }

// An Event is one entry of a run's journal.
type Event struct {
	Kind EventKind `json:"kind"`
	Address
	Time int64 `json:"time,omitempty"` // Unix milliseconds; the machine does not read it
	// Elapsed is how many milliseconds the run has been at work, over all its resumes.
	Elapsed int64 `json:"elapsed,omitempty"`

	Inputs value.Value `json:"inputs,omitempty"` // Began, Started, Held; empty if they are constant
	Result *Result     `json:"result,omitempty"` // Finished, Held, Interrupted
	Hold   Hold        `json:"hold,omitempty"`   // Held
	Apart  bool        `json:"apart,omitempty"`  // Started: an agent in a worktree of its own

	// Tree is what was Measured. On a step's event it is a snapshot of the step's files, as they
	// were when the event was committed, and Commit is their HEAD. The machine reads neither there.
	Tree   string `json:"tree,omitempty"`
	Commit string `json:"commit,omitempty"`

	// Holds is the value of when, for Entered and Matched.
	Holds     bool          `json:"holds,omitempty"`
	Items     []value.Value `json:"items,omitempty"`     // Entered
	Settings  plan.Settings `json:"settings,omitzero"`   // Entered
	MaxPasses int           `json:"maxPasses,omitempty"` // Matched
	MaxIdle   int           `json:"maxIdle,omitempty"`   // Measured, before a loop is taken
	Outputs   value.Value   `json:"outputs,omitempty"`   // Concluded

	// Error says why a Measure, Enter, Match or Conclude could not be done.
	Error string `json:"error,omitempty"`
}

// A Hold says what a step waits for.
type Hold string

// The holds.
const (
	Question  Hold = "question"  // an answer to an ask
	Uncertain Hold = "uncertain" // leave to repeat a once stage that was cut short
	Review    Hold = "review"    // a verdict on a pull request
	Login     Hold = "auth"
	Quota     Hold = "quota"
	Budget    Hold = "budget"
	RateLimit Hold = "rate-limit"
	Transient Hold = "transient" // a passing fault of the provider
	Stall     Hold = "stall"     // a silent agent was stopped, to be started afresh
)

// ForPerson reports whether approving or rejecting ends the hold.
func (h Hold) ForPerson() bool { return h == Question || h == Uncertain }
