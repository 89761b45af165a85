package provider

import (
	"fmt"
	"io"
	"strings"
	"sync"
)

// maxLogged bounds what the transcript shows of one tool input or result.
const maxLogged = 2000

// A Reporter tells a Request's Log and Listener how a turn is going, in the
// same way for every provider. It is safe for concurrent use.
type Reporter struct {
	log      io.Writer
	listener Listener
	audience Audience

	mu      sync.Mutex
	running map[string]bool // tool calls, by id
}

// NewReporter returns the Reporter for one turn.
func NewReporter(req Request) *Reporter {
	return &Reporter{log: req.Log, listener: req.Listener, audience: req.Audience, running: map[string]bool{}}
}

// Alive gives a sign of life.
func (r *Reporter) Alive() { _, _ = r.log.Write(nil) }

// Logf adds a line to the transcript.
func (r *Reporter) Logf(format string, args ...any) { fmt.Fprintf(r.log, format+"\n", args...) }

// Decided logs a tool call, which a nil refusal allowed.
func (r *Reporter) Decided(tool, input string, refusal error) {
	if refusal != nil {
		r.called(Entry{Tool: tool, Text: input, Decision: "denied", Why: refusal.Error()})
	} else {
		r.called(Entry{Tool: tool, Text: input, Decision: "allowed"})
	}
}

// Unasked logs a tool call that the agent made without putting it to fleet.
func (r *Reporter) Unasked(tool, input string) {
	r.called(Entry{Tool: tool, Text: input, Decision: "not asked"})
}

func (r *Reporter) called(e Entry) {
	e.Kind = Called
	Transcribe(r.log, e)
	r.Logf("> %s %s: %s", e.Tool, Clip(e.Text), strings.TrimSuffix(e.Decision+": "+e.Why, ": "))
	if r.audience != nil {
		r.audience.Calling(e)
	}
}

// Saying passes on a piece of the agent's own words. The transcript gets them whole, from Logf.
func (r *Reporter) Saying(text string) {
	if r.audience != nil && text != "" {
		r.audience.Saying(text)
	}
}

// Returned logs what a tool call gave back.
func (r *Reporter) Returned(result string) {
	Transcribe(r.log, Entry{Kind: Returned, Text: result})
	r.Logf("< %s", Clip(result))
}

// Running notes that a tool call has started or ended. Saying so twice does nothing.
func (r *Reporter) Running(id string, running bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.listener == nil || r.running[id] == running {
		return
	}
	if running {
		r.running[id] = true
	} else {
		delete(r.running, id)
	}
	r.listener.Tools(len(r.running))
}

// Idle notes that no tool call is running any more, as when the turn ends.
func (r *Reporter) Idle() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.running) > 0 {
		clear(r.running)
		r.listener.Tools(0)
	}
}

// Spent gives the turn's spend so far.
func (r *Reporter) Spent(spend Spend) {
	if r.listener != nil {
		r.listener.Spent(spend)
	}
}

// ServerFailed says that an MCP server could not be started.
func (r *Reporter) ServerFailed(name, why string) {
	r.Logf("the MCP server %s failed: %s", name, why)
	if r.listener != nil {
		r.listener.ServerFailed(name, why)
	}
}

// Clip shortens text to what a transcript shows of it.
func Clip(text string) string {
	if len(text) <= maxLogged {
		return text
	}
	return fmt.Sprintf("%s… (%d bytes)", strings.ToValidUTF8(text[:maxLogged], ""), len(text))
}
