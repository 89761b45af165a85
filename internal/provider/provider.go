// Package provider defines what fleet asks of a coding agent.
package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/fleet/fleet/internal/permission"
)

// A Provider runs an agent.
type Provider interface {
	// Turn sends one prompt and waits for the reply. When ctx ends it stops the
	// agent and returns ctx's error. The Reply holds what was spent even on error.
	Turn(ctx context.Context, req Request) (Reply, error)
	// Traits describes the provider, as it would run in this environment.
	Traits(env []string) Traits
}

// Traits are what fleet must know of a provider before it runs one.
type Traits struct {
	// Tokens and Cost say whether it reports them, and so whether a budget of them can be enforced.
	Tokens, Cost bool
	// MCP says that it can use Request.Servers.
	MCP bool
	// Asks says that it makes no tool call without fleet's leave, when the profile has no shell.
	Asks bool
	// OwnModel says that it chooses its model and effort, whatever it is asked for.
	OwnModel bool
	// Writable lists the files and folders outside the workspace where it keeps its own state.
	Writable []string
}

// An MCPServer is a tool server that an agent may use.
type MCPServer struct {
	Name      string
	Transport string // "stdio", "sse" or "streamable-http"
	Command   string
	Args      []string
	Env       map[string]string
	URL       string
	Headers   map[string]string
}

// Spend is what a turn has used. Priced is false if the provider reports no cost.
type Spend struct {
	InputTokens, OutputTokens int
	CostUSD                   float64
	Priced                    bool
}

// A Request is one turn of a conversation.
type Request struct {
	System  string // the role's prompt and its skills
	Prompt  string
	Session string // an earlier Reply.Session to go on from, or "" to begin
	Model   string // "" for the provider's default
	Effort  string // "" for the provider's default
	// LongContext asks for the model's largest context window, where it has a choice.
	LongContext bool
	// Instructions are the project's notes for agents. A provider reads none by itself.
	Instructions string
	Servers      []MCPServer
	// MaxCostUSD, unless 0, is the most that the turn may cost. Reaching it is a Budget error.
	MaxCostUSD float64
	// Schema is the JSON Schema that the reply should meet, or nil. The prompt
	// already asks for it, and the caller validates the reply.
	Schema json.RawMessage

	Profile permission.Profile // decides each tool call
	Dir     string             // the workspace
	Env     []string           // the agent's whole environment
	Tag     string             // marks the agent's processes; see package proc
	// Launcher, if any, is a program and arguments to put before the agent's own. It confines it.
	Launcher []string
	// StateDir is a private folder, outside the workspace, that lasts as long as the run.
	StateDir string
	// Log takes a readable transcript as it happens. Every write, even an empty
	// one, is a sign of life. It is safe for concurrent use.
	Log io.Writer
	// Steer, if not nil, brings more messages from the user while the turn lasts.
	// Those that a provider leaves there become turns of their own.
	Steer <-chan string
	// Listener, if not nil, hears how the turn is going.
	Listener Listener
	// Audience, if not nil, is a person who watches it.
	Audience Audience
}

// An Audience hears an agent as it speaks. It is safe for concurrent use.
type Audience interface {
	// Saying gives more of the agent's own words, where the provider streams them.
	Saying(text string)
	// Calling describes a tool call, and what was decided.
	Calling(Entry)
}

// A Listener follows a turn. It is safe for concurrent use.
type Listener interface {
	// Tools says how many tool calls are running, each time that changes.
	Tools(running int)
	// Spent gives the turn's spend so far, each time the provider learns more.
	Spent(Spend)
	// ServerFailed says that an MCP server could not be started. The turn goes on without it.
	ServerFailed(name, why string)
}

// A Reply is the outcome of a turn.
type Reply struct {
	Text string
	// Session names the conversation as it stands after this turn. It never
	// changes, so a turn that a crash cut short can be sent again from it.
	Session string

	Spend // of this turn alone
}

// A Class says what kind of failure ended a turn.
type Class int

// The classes of failure that call for different handling.
const (
	Exit      Class = iota + 1 // the agent's program exited with a non-zero code
	Auth                       // it is not logged in
	Quota                      // its usage limit is reached
	RateLimit                  // it is sending requests too fast
	Transient                  // the service or the network failed in a way that may pass
	Budget                     // the turn reached Request.MaxCostUSD
	Unusable                   // the agent's program cannot be started, so trying again is no use
)

// An Error is a failed turn whose cause is known.
type Error struct {
	Class    Class
	Message  string
	ExitCode int
	// RetryAt is when a Quota resets or a RateLimit lifts, if the provider says.
	RetryAt time.Time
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
