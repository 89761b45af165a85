// Package provider defines what fleet asks of a coding agent.
package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/fleet/fleet/internal/permission"
)

// A Provider runs an agent.
type Provider interface {
	// Turn sends one prompt and waits for the reply. When ctx ends it stops the
	// agent and returns ctx's error. The Reply holds what was spent even on error.
	Turn(ctx context.Context, req Request) (Reply, error)
}

// A Request is one turn of a conversation.
type Request struct {
	System  string // the role's prompt and its skills
	Prompt  string
	Session string // an earlier Reply.Session to go on from, or "" to begin
	Model   string // "" for the provider's default
	Effort  string // "" for the provider's default
	// Schema is the JSON Schema that the reply should meet, or nil. The prompt
	// already asks for it, and the caller validates the reply.
	Schema json.RawMessage

	Profile permission.Profile // decides each tool call
	Dir     string             // the workspace
	Env     []string           // the agent's whole environment
	Tag     string             // marks the agent's processes; see package proc
	// StateDir is a private folder, outside the workspace, that lasts as long as the run.
	StateDir string
	// Log takes a readable transcript as it happens. Every write, even an empty
	// one, is a sign of life. It is safe for concurrent use.
	Log io.Writer
}

// A Reply is the outcome of a turn.
type Reply struct {
	Text string
	// Session names the conversation as it stands after this turn. It never
	// changes, so a turn that a crash cut short can be sent again from it.
	Session string

	// The spend of this turn alone. Priced is false if the provider reports no cost.
	InputTokens, OutputTokens int
	CostUSD                   float64
	Priced                    bool
}

// A Class says what kind of failure ended a turn.
type Class int

// The classes of failure that call for different handling.
const (
	Exit  Class = iota + 1 // the agent's program exited with a non-zero code
	Auth                   // it is not logged in
	Quota                  // its usage limit is reached
)

// An Error is a failed turn whose cause is known.
type Error struct {
	Class    Class
	Message  string
	ExitCode int
}

func (e *Error) Error() string { return e.Message }

// ExitError reports that an agent's program failed, with the tail of its stderr.
func ExitError(program string, code int, stderr string) *Error {
	message := fmt.Sprintf("%s exited with code %d", program, code)
	if stderr != "" {
		message += ": " + stderr
	}
	return &Error{Class: Exit, Message: message, ExitCode: code}
}
