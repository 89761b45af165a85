package machine

import (
	"github.com/fleet/fleet/engine/plan"
	"github.com/fleet/fleet/engine/value"
)

// State is all that the machine knows. It survives a round trip through JSON,
// holds only each stage's latest visit, and is read-only outside this package.
type State struct {
	// Status is Running until the run ends.
	Status Status
	// Frames holds the root at "", and each workflow that is being called.
	Frames    map[string]*Frame
	Usage     Usage
	Elapsed   int64                  // as of the latest event
	Reverts   []Revert               `json:",omitempty"`
	Artifacts map[string]value.Value `json:",omitempty"`
	// Clock counts jumps and ends, to order them against loops.
	Clock int
}

// A Revert records protected files that a step changed and that were put back.
type Revert struct {
	At      Address
	Paths   []string
	Reapply string
}

// A Frame is one workflow being run.
type Frame struct {
	Workflow *plan.Workflow `json:"-"`
	Path     string
	Caller   Address
	Inputs   value.Value `json:",omitempty"` // of the call; they hold its params
	Once     bool        `json:",omitempty"` // a calling stage is not safe to repeat
	// Began is the run's Elapsed when a call began, and Usage what the call has spent.
	Began int64 `json:",omitempty"`
	Usage Usage `json:",omitzero"`

	Stages []Stage
	// Unsettled counts the stages, handoffs included, that have yet to settle.
	Unsettled int

	// Failure and Culprit are set once the declared stages have settled.
	Failure   Failure
	Culprit   string      `json:",omitempty"`
	Concluded bool        `json:",omitempty"`
	Outputs   value.Value `json:",omitempty"`
}

// A Phase is how far a stage has come since it last became pending.
type Phase string

// The phases, in order.
const (
	Idle      Phase = ""
	Measuring Phase = "measuring" // the tree, as a watched loop begins
	Entering  Phase = "entering"
	Working   Phase = "working"
	Matching  Phase = "matching"
	Comparing Phase = "comparing" // the tree, before a watched loop is taken
	Settled   Phase = "settled"
)

// A Stage is the state of one stage of a frame.
type Stage struct {
	Phase   Phase `json:",omitempty"`
	Waiting int   `json:",omitempty"` // how many of the stages it waits for are unsettled

	// Status and Failure are as it last settled, or last went round its loop.
	Status  Status  `json:",omitempty"`
	Failure Failure `json:",omitzero"`
	Visits  int     `json:",omitempty"`
	Last    *Result `json:",omitempty"` // of the last visit that ran
	Visit   *Visit  `json:",omitempty"` // in progress
	// From is 1 more than the index of the stage whose loop or jump led here;
	// of several that jumped, the last declared.
	From     int               `json:",omitempty"`
	Sessions map[string]string `json:",omitempty"` // for session: continue

	Rule  int       `json:",omitempty"` // the one being tried
	Spent Reason    `json:",omitempty"` // why the last loop rule that matched was not taken
	Loops []LoopUse `json:",omitempty"` // by rule
	// Unhandled is its first unhandled failure, and Open one that it sent round a loop.
	Unhandled Failure `json:",omitzero"`
	Open      Failure `json:",omitzero"`

	// Once it has settled, it passes these on to the stages that wait for it.
	Blocks bool   `json:",omitempty"`
	Skips  []Skip `json:",omitempty"`
	Red    []int  `json:",omitempty"` // stages that were passed by with a failure open

	// Tainted is set for good when an always stage runs after a failure.
	Tainted bool `json:",omitempty"`
	// Jump is the jump or end that it took, until a loop makes it pending again.
	Jump Skip `json:",omitzero"`
	// ResetAt is the Clock when a loop last did so.
	ResetAt int `json:",omitempty"`
}

// A Skip is a jump or an end on its way through the graph.
type Skip struct {
	To int // the index of its target, or -1 for end
	At int // the Clock when it was taken
}

const toEnd = -1

// LoopUse is how much of a loop rule has been used.
type LoopUse struct {
	Taken int    `json:",omitempty"`
	Tree  string `json:",omitempty"` // as this pass began
	Idle  int    `json:",omitempty"` // passes in a row that left it unchanged
}

// A Visit is one run of a stage: one unit, or with forEach one for each item.
type Visit struct {
	plan.Settings
	Items  []value.Value `json:",omitempty"`
	Units  []*Unit       // those begun so far
	Active int
}

// A Unit is the attempts at one item.
type Unit struct {
	Attempt int
	Steps   []Step `json:",omitempty"`
	// Work is the outcome of this attempt's work, while its gates look at it.
	Work *Result `json:",omitempty"`
	// Feedback is why the gates refused the work that this attempt follows.
	Feedback value.Value `json:",omitempty"`
	// Told are the reverted files to tell this attempt of; Reverted are the unit's so far.
	Told     []string `json:",omitempty"`
	Reverted []string `json:",omitempty"`
	Result   *Result  `json:",omitempty"` // once it is over
}

// A StepPhase is how far a step has come in this attempt.
type StepPhase string

// The phases of a step.
const (
	StepIdle    StepPhase = ""
	StepQueued  StepPhase = "queued"
	StepStarted StepPhase = "started"
	StepHeld    StepPhase = "held"
	StepDone    StepPhase = "done"
)

// A Step is the state of one step of an attempt.
type Step struct {
	Phase StepPhase `json:",omitempty"`
	// Inputs are kept from its first start, so that a repeat is given the same.
	Inputs  value.Value `json:",omitempty"`
	Session string      `json:",omitempty"` // the conversation that it goes on from
	Hold    Hold        `json:",omitempty"`
	Result  *Result     `json:",omitempty"` // its outcome, or why it is held
	// Steers are the messages that its agent was sent, which a repeat must be given again.
	Steers []string `json:",omitempty"`
	// Holds counts how often it has been held in this attempt, by cause.
	Holds map[Hold]int `json:",omitempty"`
}
