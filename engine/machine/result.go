package machine

import (
	"slices"

	"github.com/fleet/fleet/engine/value"
)

// A Status is the state of a stage or of a run.
type Status string

// A stage settles as one of the first five. The machine ends a run as
// succeeded, failed or cancelled; the rest describe work that is not over.
const (
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
	Skipped   Status = "skipped"
	Blocked   Status = "blocked"
	Cancelled Status = "cancelled"

	Pending Status = "pending"
	Running Status = "running"
	Waiting Status = "waiting"
	Stopped Status = "interrupted"
)

// Ended reports whether a run with this status is over for good.
func (s Status) Ended() bool { return s == Succeeded || s == Failed || s == Cancelled }

// A Reason says why something failed.
type Reason string

// The reasons, which are the definitions.FailureReasons.
const (
	ReasonExit          Reason = "exit"
	ReasonGate          Reason = "gate"
	ReasonTimeout       Reason = "timeout"
	ReasonStalled       Reason = "stalled"
	ReasonInvalidOutput Reason = "invalid-output"
	ReasonRejected      Reason = "rejected"
	ReasonExhausted     Reason = "exhausted"
	ReasonNoProgress    Reason = "no-progress"
	ReasonConflict      Reason = "conflict"
	ReasonError         Reason = "error"
)

// A Failure is a reason with its explanation. The zero Failure is success.
type Failure struct {
	Reason  Reason `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// Final rules out retries and routing.
	Final bool `json:"final,omitempty"`
}

// OK reports whether nothing failed.
func (f Failure) OK() bool { return f.Reason == "" }

// Fault returns the failure of something that could not be evaluated.
func Fault(message string) Failure {
	return Failure{Reason: ReasonError, Message: message, Final: true}
}

// A Result is the outcome of a step, and by composition of an item or a visit.
type Result struct {
	Failure
	Output value.Value `json:"output,omitempty"`
	// Text is empty where it is just Output as text.
	Text     value.Value `json:"text,omitempty"`
	ExitCode *int        `json:"exitCode,omitempty"`
	Session  string      `json:"session,omitempty"`
	// Reverted lists the protected files that were put back; Reapply is the command that undoes that.
	Reverted []string `json:"reverted,omitempty"`
	Reapply  string   `json:"reapply,omitempty"`
	Usage    Usage    `json:"usage,omitzero"`
	// Omitted marks a gate that data did not name, and that did not run.
	Omitted bool `json:"omitted,omitempty"`
}

// AsText returns the Value whose text is the result's text. A failure that gave nothing has its message.
func (r *Result) AsText() value.Value {
	switch {
	case len(r.Text) > 0:
		return r.Text
	case len(r.Output) == 0 && r.Message != "":
		return value.Of(r.Message)
	}
	return r.Output
}

// Usage is what agents have spent.
type Usage struct {
	AgentCalls   int     `json:"agentCalls"`
	InputTokens  int     `json:"inputTokens"`
	OutputTokens int     `json:"outputTokens"`
	CostUSD      float64 `json:"costUsd"`
	// CostUnknown is set if some call's cost was not reported, and so is not in CostUSD.
	CostUnknown bool `json:"costUnknown,omitempty"`
}

// Add counts more spend.
func (u *Usage) Add(more Usage) {
	u.AgentCalls += more.AgentCalls
	u.InputTokens += more.InputTokens
	u.OutputTokens += more.OutputTokens
	u.CostUSD += more.CostUSD
	u.CostUnknown = u.CostUnknown || more.CostUnknown
}

func union(a, b []string) []string {
	if len(b) == 0 {
		return a
	}
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}
