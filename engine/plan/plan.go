// Package plan compiles definitions to checked stage graphs. It does no I/O of
// its own: definitions come from the Catalog that it is given.
package plan

import (
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/expression"
	"github.com/fleet/fleet/engine/schema"
	"github.com/fleet/fleet/internal/permission"
)

// MaxItems is the most items that a forEach may have.
const MaxItems = 100_000

// A Plan is a workflow and all that it uses. It never changes once compiled.
type Plan struct {
	Root *Workflow
	// Files are the definitions used, Root's first. They compile to this plan again.
	Files []*definitions.File
	// Protect holds the globs that any gate of the run protects.
	Protect []string
	// ReadsDiff reports whether anything reads run.diff.
	ReadsDiff bool
	// NamesGates reports whether data names some of its gates, and ClaimsTasks whether it claims tasks.
	NamesGates, ClaimsTasks bool
	Warnings                definitions.Problems
	// Refusals say why trust or permissions forbid running the plan.
	Refusals definitions.Problems

	params Params
}

// A Workflow is a graph of stages.
type Workflow struct {
	Def *definitions.Workflow
	// Stages holds the declared stages in their order, then Open, then those of Closing.
	Stages   []*Stage
	Declared int
	// Open, if the workflow is isolated, makes its worktree before any other stage runs.
	Open    *Stage
	Require []Requirement
	Outputs []Field
	// Writes reports whether it, or a workflow that it calls, has an agent that edits files.
	Writes bool

	budget  *Template
	byKey   map[string]*Stage
	loops   []*Rule              // in the order of their stages in the graph
	calls   []string             // the longest chain of calls below it
	effect  *definitions.Problem // the first thing in it that does more than read
	timeout *Template            // phaseTimeoutMs
	body    *body
	edits   bool // some step in its tree Edits
	barred  bool // from MCP servers
	// lastFork is the order of the latest stage so far that may turn the run aside.
	lastFork int
	doubts
}

// Stage returns the stage of that name, where - and _ are alike, or nil.
func (w *Workflow) Stage(name string) *Stage { return w.byKey[Key(name)] }

// Key returns a name as expressions write it.
func Key(name string) string { return strings.ReplaceAll(name, "-", "_") }

// A Requirement is a condition on the params.
type Requirement struct{ Check, Message *Template }

// A Stage is a node of the graph. Each attempt at it runs its Steps: first the
// Work steps, then the gates.
type Stage struct {
	Def   *definitions.Stage
	Name  string
	Index int
	// After and Next are its edges: the declared ones, then those that loops imply.
	After, Next []*Stage
	// From is the first stage that it declares it waits for, or nil.
	From *Stage
	// On is "success", "failure" or "always" for a closing stage, "start" for Open, else "".
	On string
	// Rivalled marks a stage that edits, where another that does may run at the same time.
	Rivalled bool

	When, ForEach *Template
	// Settings yields retries, concurrency, required, parallel and artifact.
	Settings *Template
	Steps    []*Step
	Work     int
	Schema   *schema.Schema
	// OutputRead reports whether any expression may read its output.
	OutputRead bool
	// TextTested reports whether an expression that is no template, such as a check, may read its text.
	TextTested bool

	OnSuccess, OnFailure []*Rule
	// Watchers are the loops that start here and stop when the tree stops changing.
	Watchers []*Rule

	position
	arrivals []*Stage         // the stages whose rules lead here
	output   *expression.Type // of one item's work
	item     *expression.Type
	callee   *Workflow
	intake   *definitions.Intake
	survey
	stageDoubts
}

// A StepKind says what a Step does.
type StepKind string

// The kinds of step.
const (
	Agent     StepKind = "agent"
	Run       StepKind = "run"
	Set       StepKind = "set"
	Ask       StepKind = "ask"
	Call      StepKind = "workflow"
	Wait      StepKind = "wait"
	Intake    StepKind = "intake"
	GitHub    StepKind = "github"
	Tasks     StepKind = "tasks"
	Webhook   StepKind = "webhook"
	RunGate   StepKind = "run gate"
	CheckGate StepKind = "check gate"
	JudgeGate StepKind = "judge gate"

	OpenWorktree   StepKind = "open worktree"
	CommitWorktree StepKind = "commit worktree"
	// Withdraw follows the gates of a tentative stage, and takes out the work that they refused.
	Withdraw StepKind = "withdraw"
)

// A Step is the smallest unit of work that is journalled and resumed.
type Step struct {
	Kind StepKind
	Name string // of the agent, gate, workflow or webhook
	// Inputs, laid over the Limits that its stage sets, yield the map that InputsOf reads.
	Inputs, Limits *Template
	// With yields the arguments of a callee, or of a named gate, for Params.
	// A gate's Inputs see those as their params.
	With   *Template
	Params definitions.Params

	Script string
	Role   *Role
	Callee *Workflow
	Inline *definitions.Gate // if it is a gate that is written in its stage
	// Key and Filter are an intake's, and read item and params.
	Key, Filter *Template

	// A step with names is done only if it picks one of them.
	names *Template
	picks func(name string) bool
}

// IsGate reports whether the step checks work.
func (s *Step) IsGate() bool {
	return s.Kind == RunGate || s.Kind == CheckGate || s.Kind == JudgeGate
}

// IsPure reports whether evaluating the step's inputs is all that it does.
func (s *Step) IsPure() bool { return s.Kind == Set || s.Kind == CheckGate }

// IsWorktree reports whether the step opens, commits or withdraws to a worktree, which is always safe to repeat.
func (s *Step) IsWorktree() bool { return s.Kind == OpenWorktree || s.KeepsWork() }

// KeepsWork reports whether the step puts work in its place, which is done even when time has run out.
func (s *Step) KeepsWork() bool { return s.Kind == CommitWorktree || s.Kind == Withdraw }

// IsProcess reports whether the step is an agent or a command, which takes a worker.
func (s *Step) IsProcess() bool {
	return s.Role != nil || s.Kind == Run || s.Kind == RunGate || s.Script != "" || s.IsWorktree()
}

// A Role is an agent with everything resolved but its provider.
type Role struct {
	Name, AgentType         string
	System                  string
	Model, Provider, Effort string
	Fallback                string
	Profile                 permission.Profile
	Servers                 Grant
}
