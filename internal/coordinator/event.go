package coordinator

import (
	"time"

	"github.com/fleet/fleet/engine/machine"
)

// An Event is something that happened in a session. Its texts are redacted, and safe to print.
type Event struct {
	Kind Kind      `json:"kind"`
	Time time.Time `json:"time"`
	Text string    `json:"text,omitempty"`
	// Worker is set for WorkerChanged, and Question for QuestionOpened and QuestionClosed.
	Worker   *Worker   `json:"worker,omitempty"`
	Question *Question `json:"question,omitempty"`
}

// A Kind says what an Event is about.
type Kind string

// The kinds of Event. Those from Delta on are not kept in the transcript.
const (
	User           Kind = "user"     // a prompt or command, as it is taken up
	Reply          Kind = "reply"    // the whole of a reply; it takes the place of the Deltas since the last ToolCall
	ToolCall       Kind = "tool"     // one line: the tool and its input
	Notice         Kind = "notice"   // news from fleet itself
	Failure        Kind = "failure"  // a turn or a command that failed
	Output         Kind = "output"   // what a command printed
	WorkerChanged  Kind = "worker"   // a worker began, or changed its status; Text says so in a line
	QuestionOpened Kind = "question" // Text is the question
	QuestionClosed Kind = "answer"   // Text is the answer, or why there is none

	Delta  Kind = "delta"  // more of what the coordinator is saying
	Queued Kind = "queued" // Text waits for the coordinator
	Busy   Kind = "busy"
	Idle   Kind = "idle"
	Stuck  Kind = "stuck" // Text says why; it is "" when that is over
)

// A Worker is a run that a session has started: one agent, a workflow or a loop.
type Worker struct {
	Name string `json:"name"` // unique in its session
	Run  string `json:"run"`
	// Agent is the member, role or agent type of a worker that is one agent. Workflow is set for any other.
	Agent    string         `json:"agent,omitempty"`
	Workflow string         `json:"workflow,omitempty"`
	Loop     bool           `json:"loop,omitempty"` // a loop takes no place in a pool
	Task     string         `json:"task"`
	Status   machine.Status `json:"status"` // pending while it waits for room in its pool
	// Result is its reply or its outputs, or why it failed or waits.
	Result  string        `json:"result,omitempty"`
	Usage   machine.Usage `json:"usage"`
	Started time.Time     `json:"started"`
	Stopped time.Time     `json:"stopped,omitzero"`
}

// Active reports whether the worker is at work, or about to be.
func (w Worker) Active() bool { return w.Status == machine.Running || w.Status == machine.Pending }

// A Job is what to spawn a worker for.
type Job struct {
	Prompt string `json:"prompt" jsonschema:"The whole task. The worker sees nothing of this conversation."`
	Agent  string `json:"agent_type,omitempty" jsonschema:"A member of the crew, a role or an agent type. By default general-purpose."`
	Name   string `json:"name,omitempty" jsonschema:"A short name for the worker."`
	Model  string `json:"model,omitempty" jsonschema:"A model, in place of the role's."`
}

// A Question waits for a person: the coordinator's, or a workflow's approval.
type Question struct {
	ID      string   `json:"id"`
	From    string   `json:"from"` // "coordinator", or a worker's name
	Text    string   `json:"text"`
	Choices []string `json:"choices,omitempty"`
	// Approval marks a run's question, which is approved (with one of the Choices, if
	// it has any) or rejected. Any other takes free text as well, in Answer.Comment.
	Approval bool `json:"approval"`
	// Repeats marks an approval that runs again a stage which is not safe to repeat.
	Repeats bool `json:"repeats,omitempty"`
}

// An Answer is what a person says to a Question.
type Answer struct {
	Reject          bool
	Choice, Comment string
}

// Info describes a session without opening it.
type Info struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Crew      string    `json:"crew"`
	Workspace string    `json:"workspace"`
	Opening   string    `json:"opening"` // the start of its first input
	Started   time.Time `json:"started"`
	Updated   time.Time `json:"updated"`
	Live      bool      `json:"live"` // a process has it open
}

// Status is how a session stands.
type Status struct {
	Info
	Provider string        `json:"provider"`
	Model    string        `json:"model"`
	Effort   string        `json:"effort"`
	Busy     bool          `json:"busy"`
	Queued   []string      `json:"queued"`
	Stuck    string        `json:"stuck,omitempty"`
	Usage    machine.Usage `json:"usage"` // of its turns and workers
}

// A Command is a slash command. Its Name has no slash.
type Command struct {
	Name string `json:"name"`
	Args string `json:"args,omitempty"`
	Help string `json:"help"`
}
