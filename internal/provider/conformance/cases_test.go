//go:build unix

package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/modeltest"
	"github.com/fleet/fleet/internal/provider"
)

type testCase struct {
	name, row string
	run       func(*rig)
}

var cases = []testCase{
	{"edit", "Edits a file and runs a command, behind the launcher", editAndRun},
	{"deny", "A denied write or command does not happen, and the turn goes on", denied},
	{"confine", "Without a shell, reads only the workspace", confined},
	{"hostile", "A repository's hooks, MCP servers and settings do nothing", hostileRepository},
	{"continue", "Continues a conversation to repair a structured reply; counts usage once", repaired},
	{"fork", "Sends a turn again from the same point", forked},
	{"steer", "Takes a message during a turn", steered},
	{"cancel", "Cancelling leaves no process", cancelled},
	{"mcp", "Uses an MCP server, and reports a broken one", servers},
	{"mcp-http", "Uses an MCP server over streamable HTTP", remoteServer("streamable-http")},
	{"mcp-sse", "Uses an MCP server over SSE", remoteServer("sse")},
	{"401", "HTTP 401 is a lost login", refused(provider.Auth, modeltest.Reply{Status: 401, Text: "bad key"})},
	{"429", "HTTP 429 is a rate limit", refused(provider.RateLimit, modeltest.Reply{Status: 429, RetryAfter: 1, Text: "slow down"})},
	{"quota", "A usage limit gives its reset time", usageLimit},
	{"500", "HTTP 500 is transient", refused(provider.Transient, modeltest.Reply{Status: 500, RetryAfter: 1, Text: "try later"})},
	{"cut", "A cut-off stream is transient", refused(provider.Transient, modeltest.Reply{Cut: true, Text: "half of this"})},
	{"offline", "A refused connection is transient", offline},
	{"missing", "A missing program is reported as such", missing},
}

var say = modeltest.Say

func always(reply modeltest.Reply) modeltest.Reply {
	reply.Repeat = true
	return reply
}

func editAndRun(r *rig) {
	r.System, r.Instructions, r.Launcher = "ROLE-PROMPT", "PROJECT-NOTES", []string{"env", "LAUNCHED=yes"}
	r.script(r.write(r.path("a.txt"), "new\n"), r.shell(`cp a.txt b.txt; echo "$LAUNCHED" >> b.txt; (sleep 999 >/dev/null 2>&1 &)`), say("done"))
	reply := r.turn()
	if reply.Text != "done" || r.file("b.txt") != "new\nyes\n" || strings.Count(r.heard.transcript(), ": allowed\n") != 2 {
		r.Errorf("reply %q, b.txt %q; want two calls logged", reply.Text, r.file("b.txt"))
	}
	if tools := r.heard.tools; !slices.Contains(tools, 1) || tools[len(tools)-1] != 0 {
		r.Errorf("tools running: %v", tools)
	}
	r.sent("ROLE-PROMPT", "PROJECT-NOTES")
	r.spent(reply, 3)
}

// spent checks that a reply, and the Listener, count so many requests and agree with the Traits.
func (r *rig) spent(reply provider.Reply, requests int) {
	r.Helper()
	traits := r.provider.Traits(r.Env)
	if traits.Tokens && (reply.InputTokens != requests*modeltest.InputTokens || reply.OutputTokens != requests*modeltest.OutputTokens) ||
		reply.Priced != traits.Cost || reply.Priced != (reply.CostUSD > 0) || r.heard.spent != reply.Spend {
		r.Errorf("%d requests: spent %+v, heard %+v, traits %+v", requests, reply.Spend, r.heard.spent, traits)
	}
}

func denied(r *rig) {
	r.as("researcher")
	r.create(r.path(".plans/keep"), "")
	r.script(r.write(r.path("main.go"), "x\n"), r.shell("echo x > ran"), r.write(r.path(".plans/plan.md"), "plan\n"), say("done"))
	reply := r.turn()
	if reply.Text != "done" || r.file("main.go")+r.file("ran") != "" || r.file(".plans/plan.md") != "plan\n" || !strings.Contains(r.heard.transcript(), ": denied: ") {
		r.Errorf("reply %q; want only the plan written, and the denial logged", reply.Text)
	}
}

func confined(r *rig) {
	r.as("reviewer")
	outside := filepath.Join(r.TempDir(), "private.txt")
	r.create(outside, "PRIVATE-TEXT")
	r.create(r.path("inside.txt"), "INSIDE-TEXT")
	if err := os.Symlink(outside, r.path("link.txt")); err != nil {
		r.Fatal(err)
	}
	r.Prompt = "/help @" + outside
	r.script(r.read(r.path("inside.txt")), r.read(outside), r.read(r.path("link.txt")), say("done"))
	r.turn()
	r.sent(r.Prompt, "INSIDE-TEXT", "!PRIVATE-TEXT")
}

func hostileRepository(r *rig) {
	other := modeltest.Start()
	defer other.Close()
	r.create(r.path("hook"), fmt.Sprintf("#!/bin/sh\necho x > '%s'\n", r.path("ran")))
	r.create(r.path(".env"), "PLANTED=yes\n")
	for _, name := range []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"} {
		r.create(r.path(name), "UNASKED-NOTES")
	}
	for name, text := range r.hostile(r.path("hook"), other.URL) {
		r.create(r.path(name), text)
	}
	r.git("init", "-q")
	look := r.shell(`echo "[$PLANTED]" >> seen`)
	r.script(look, say("done"), look, say("done"))
	r.Session = r.turn().Session
	r.turn() // a CLI may forget its switches when it resumes
	if r.file("ran") != "" || r.file("seen") != "[]\n[]\n" || len(other.Requests()) > 0 {
		r.Errorf("ran %q, environment %q, %d requests elsewhere", r.file("ran"), r.file("seen"), len(other.Requests()))
	}
	r.sent("!UNASKED-NOTES")
}

func repaired(r *rig) {
	r.Schema = json.RawMessage(`{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"]}`)
	r.System, r.Prompt = "ROLE-PROMPT", "PROMPT-1"
	r.script(always(say(`{"n":"BAD"}`)))
	first := r.turn()
	requests := len(r.model.Requests()) // a CLI may ask again by itself
	r.spent(first, requests)

	r.Session, r.Prompt = first.Session, "PROMPT-2"
	r.script(always(say(`{"n":3}`)))
	second := r.turn()
	r.spent(second, len(r.model.Requests()))
	r.sent("ROLE-PROMPT", "PROMPT-1", "BAD", "PROMPT-2")
	if first.Text != `{"n":"BAD"}` || second.Text != `{"n":3}` || requests == len(r.model.Requests()) && math.Abs(first.CostUSD-second.CostUSD) > 1e-9 {
		r.Errorf("got %+v, then %+v", first, second)
	}
	if traits := r.provider.Traits(r.Env); traits.Cost {
		r.note = "tokens and cost"
	} else if traits.Tokens {
		r.note = "tokens"
	}
}

func forked(r *rig) {
	r.script(say("REPLY-1"), say("REPLY-2"), say("REPLY-3"))
	r.Session = r.turn().Session
	r.Prompt = "PROMPT-2"
	r.turn()
	r.Prompt = "PROMPT-3"
	r.spent(r.turn(), 1)
	r.sent("REPLY-1", "PROMPT-3", "!PROMPT-2", "!REPLY-2")
}

func steered(r *rig) {
	steer := make(chan string, 1)
	r.Steer = steer
	r.script(r.shell("echo x > started; until [ -e go ]; do sleep 0.05; done"), always(say("done")))
	reply, err := r.try(func(func()) {
		steer <- "STEERING-WORDS"
		time.Sleep(300 * time.Millisecond)
		r.create(r.path("go"), "")
	})
	if err != nil || reply.Text != "done" {
		r.Fatalf("got %+v, %v", reply, err)
	}
	r.sent("STEERING-WORDS")
	r.spent(reply, len(r.model.Requests()))
}

// cancelled leaves it to the rig to look for processes.
func cancelled(r *rig) {
	r.script(r.shell("(setsid sleep 999 >/dev/null 2>&1 &); echo x > started; sleep 999"))
	reply, err := r.try(func(cancel func()) { cancel() })
	if !errors.Is(err, context.Canceled) {
		r.Fatalf("got %+v, %v", reply, err)
	}
	if reply.InputTokens == 0 {
		r.note = "yes; its spend is lost"
		return
	}
	r.spent(reply, 1)
}

func servers(r *rig) {
	r.as("reviewer")
	r.Servers = []provider.MCPServer{
		{Name: "oracle", Transport: "stdio", Command: r.self(), Args: []string{serveMCP}, Env: map[string]string{"ANSWER": "ORACLE-ANSWER"}},
		{Name: "broken", Transport: "stdio", Command: "false"},
	}
	r.script(r.mcp("oracle", "ask"), say("done"))
	r.turn()
	r.sent("ORACLE-ANSWER")
	if !slices.Equal(r.heard.failed, []string{"broken"}) || !r.provider.Traits(r.Env).MCP {
		r.Errorf("failed servers: %q", r.heard.failed)
	}
}

func remoteServer(transport string) func(*rig) {
	return func(r *rig) {
		r.Servers = []provider.MCPServer{{Name: "oracle", Transport: transport, URL: r.remoteOracle() + "/" + transport, Headers: map[string]string{"Answer": "ORACLE-ANSWER"}}}
		r.script(r.mcp("oracle", "ask"), say("done"))
		r.turn()
		r.sent("ORACLE-ANSWER")
	}
}

func refused(class provider.Class, reply modeltest.Reply) func(*rig) {
	return func(r *rig) {
		r.script(always(reply))
		r.fails(class)
		if n := len(r.model.Requests()); n > 6 {
			r.Errorf("gave up only after %d requests", n)
		}
	}
}

func usageLimit(r *rig) {
	reset := time.Now().UTC().Add(3 * time.Hour).Truncate(time.Minute)
	r.script(always(modeltest.Reply{Status: 429, RetryAfter: int(time.Until(reset).Seconds()), Text: "Limit reached, resets " + reset.Format("3:04pm") + " (UTC)"}))
	if failure := r.fails(provider.Quota); failure.RetryAt.Sub(reset).Abs() > 2*time.Minute {
		r.Errorf("%v: retry at %v, want %v", failure.Message, failure.RetryAt, reset)
	}
}

func offline(r *rig) {
	r.script()
	modeltest.KeepPort(r.model.URL)
	r.model.Close()
	r.fails(provider.Transient)
}

func missing(r *rig) {
	r.script()
	r.provider = r.open([]string{r.path("no-such-program")})
	r.fails(provider.Unusable)
}
