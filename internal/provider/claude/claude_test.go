//go:build unix

package claude_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fleet/fleet/internal/modeltest"
	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/provider/claude"
)

type transcript struct {
	mu     sync.Mutex
	text   bytes.Buffer
	writes int
}

func (l *transcript) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.writes++
	return l.text.Write(p)
}

// A rig is the real CLI in a fresh workspace, in front of a scripted model.
type rig struct {
	*testing.T
	provider.Request
	agent provider.Provider
	model *modeltest.Server
	log   *transcript
}

func newRig(t *testing.T, agentType string) *rig {
	r := &rig{T: t, agent: claude.New([]string{modeltest.Binary(t, "claude")}), log: new(transcript)}
	t.Parallel()
	r.Request = provider.Request{Prompt: "go", Dir: t.TempDir(), StateDir: t.TempDir(), Tag: rand.Text(), Log: r.log}
	r.Profile, _ = permission.For(agentType)
	t.Cleanup(func() {
		if left := proc.Sweep(r.Tag); left > 0 {
			t.Errorf("%d processes were left", left)
		}
		if t.Failed() {
			t.Logf("transcript:\n%.5000s", &r.log.text)
		}
	})
	return r
}

func (r *rig) script(replies ...modeltest.Reply) {
	r.model = modeltest.Start(replies...)
	r.Cleanup(r.model.Close)
	r.Env = r.model.Env(r.TempDir())
}

func (r *rig) turn() provider.Reply {
	r.Helper()
	reply, err := r.agent.Turn(r.Context(), r.Request)
	if err != nil {
		r.Fatal(err)
	}
	return reply
}

func (r *rig) fails(class provider.Class, message string) {
	r.Helper()
	_, err := r.agent.Turn(r.Context(), r.Request)
	if failure, ok := errors.AsType[*provider.Error](err); !ok || failure.Class != class || !strings.Contains(failure.Message, message) {
		r.Fatalf("got %#v, want class %d and %q", err, class, message)
	}
}

func (r *rig) path(name string) string { return filepath.Join(r.Dir, name) }

func (r *rig) write(name, text string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(r.path(name)), 0o700), os.WriteFile(r.path(name), []byte(text), 0o600)); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) link(name, target string) {
	if err := os.Symlink(target, r.path(name)); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) read(name string) string {
	data, _ := os.ReadFile(r.path(name))
	return string(data)
}

func (r *rig) sent(texts ...string) {
	r.Helper()
	r.model.Sent(r.T, texts...)
}

func (r *rig) offered() (names []string) {
	var request struct{ Tools []struct{ Name string } }
	if err := json.Unmarshal([]byte(r.model.Requests()[0]), &request); err != nil {
		r.Fatal(err)
	}
	for _, tool := range request.Tools {
		if tool.Name != "DeferredToolPlaceholder" { // the CLI's own, and not callable
			names = append(names, tool.Name)
		}
	}
	slices.Sort(names)
	return names
}

var say, call = modeltest.Say, modeltest.Call

func TestEditAndRun(t *testing.T) {
	r := newRig(t, "coder")
	r.System, r.Model, r.Effort = "ROLE-PROMPT", "claude-opus-4-7", "low"
	r.write("a.txt", "old\n")
	r.script(
		call("Read", "file_path", r.path("a.txt")),
		call("Edit", "file_path", "a.txt", "old_string", "old", "new_string", "new"),
		call("Bash", "command", "cp a.txt b.txt; (sleep 999 >/dev/null 2>&1 &)"),
		say("done"))
	reply := r.turn()
	if reply.Text != "done" || r.read("b.txt") != "new\n" || strings.Count(r.log.text.String(), ": allowed\n") != 3 {
		t.Errorf("reply %q, b.txt %q", reply.Text, r.read("b.txt"))
	}
	if reply.InputTokens != 4*modeltest.InputTokens || reply.OutputTokens != 4*modeltest.OutputTokens || reply.CostUSD <= 0 || !reply.Priced {
		t.Errorf("spend: %+v", reply)
	}
	r.sent("ROLE-PROMPT", `"model":"claude-opus-4-7"`, `"effort":"low"`)
}

func TestSubagentIsDecidedToo(t *testing.T) {
	r := newRig(t, "coder")
	r.script(
		call("Agent", "description", "help", "prompt", "write it", "subagent_type", "general-purpose"),
		call("Write", "file_path", r.path(".fleet/gates/x.gate.md"), "content", "x"),
		say("could not"), say("done"))
	if reply := r.turn(); reply.Text != "done" || reply.OutputTokens != 4*modeltest.OutputTokens {
		t.Errorf("reply: %+v", reply)
	}
	if r.read(".fleet/gates/x.gate.md") != "" || !strings.Contains(r.log.text.String(), "no agent may write") {
		t.Error("the subagent's write was not denied")
	}
}

func TestReviewerStaysInTheWorkspace(t *testing.T) {
	r := newRig(t, "reviewer")
	outside := t.TempDir()
	secret := filepath.Join(outside, "private-name.txt")
	if err := os.WriteFile(secret, []byte("PRIVATE-TEXT"), 0o600); err != nil {
		t.Fatal(err)
	}
	r.write("inside.txt", "INSIDE-TEXT")
	r.link("out", outside)
	r.link("AGENTS.md", secret)
	r.script(
		call("Bash", "command", "echo x > ran"),
		call("Read", "file_path", "AGENTS.md"),
		call("Read", "file_path", " "+r.path("AGENTS.md")),
		call("Grep", "pattern", "TEXT", "path", outside, "output_mode", "content"),
		call("Grep", "pattern", "TEXT", "path", "out", "output_mode", "content"),
		call("Grep", "pattern", "TEXT", "glob", "../**", "output_mode", "content"),
		call("Grep", "pattern", "TEXT", "output_mode", "content"),
		call("Glob", "pattern", outside+"/*"),
		call("Glob", "pattern", "../*/*"),
		call("Glob", "pattern", "out/*"),
		call("Glob", "pattern", "{"+outside+",..,out}/**"),
		call("Glob", "pattern", "**/*"),
		say("done"))
	r.turn()
	if got := r.offered(); !slices.Equal(got, []string{"Glob", "Grep", "Read"}) || r.read("ran") != "" {
		t.Errorf("offered %v; ran %q", got, r.read("ran"))
	}
	r.sent("INSIDE-TEXT", "outside the workspace", "!PRIVATE-TEXT", "!private-name")
}

func TestPromptIsOnlyText(t *testing.T) {
	r := newRig(t, "reviewer")
	r.write("notes.txt", "FILE-TEXT")
	r.Prompt = "/usage @" + r.path("notes.txt")
	r.script(say("done"))
	r.turn()
	r.sent(r.Prompt, "!FILE-TEXT")
}

func TestLargePromptArrivesWhole(t *testing.T) {
	r := newRig(t, "reviewer")
	r.Prompt = strings.Repeat("some words ", 275_000) + "END"
	r.script(say("done"))
	r.turn()
	r.sent(r.Prompt)
}

func TestContinue(t *testing.T) {
	r := newRig(t, "reviewer")
	r.script(say("REPLY-1"), say("REPLY-2"), say("REPLY-3"), say("REPLY-4"))
	r.System, r.Prompt = "SYSTEM-1", "PROMPT-1"
	first := r.turn()
	next := func(from provider.Reply, prompt string) provider.Reply {
		r.System, r.Session, r.Prompt = "SYSTEM-2", from.Session, prompt
		reply := r.turn()
		if reply.InputTokens != first.InputTokens || reply.OutputTokens != first.OutputTokens || math.Abs(reply.CostUSD-first.CostUSD) > 1e-9 {
			t.Errorf("spent %+v, want the same as %+v", reply, first)
		}
		return reply
	}
	second := next(first, "PROMPT-2")
	r.sent("PROMPT-1", "REPLY-1", "PROMPT-2", "SYSTEM-2", "!SYSTEM-1")
	next(first, "PROMPT-3")
	r.sent("REPLY-1", "PROMPT-3", "!PROMPT-2")
	next(second, "PROMPT-4")
	r.sent("REPLY-1", "REPLY-2", "!PROMPT-3")

	r.Session = "00000000-0000-4000-8000-000000000000 0 0 0"
	r.fails(provider.Exit, "No conversation found")
}

func TestStructured(t *testing.T) {
	const object = `{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","properties":{"a":{"type":"string"}},"required":["a"]}`
	const newer = `{"type":"object","x-note":1,"properties":{"a":{"type":"string","format":"odd"},"b":{"type":"array","prefixItems":[{"type":"string"}]}}}`
	wrong := call("StructuredOutput", "b", "x")
	wrong.Repeat = true
	for name, c := range map[string]struct {
		schema, want string
		script       []modeltest.Reply
	}{
		"by the tool":    {object, `{"a":"x"}`, []modeltest.Reply{call("StructuredOutput", "a", "x")}},
		"in text":        {object, `{"a":"x"}`, []modeltest.Reply{say(`{"a":"x"}`), say("As I said.")}},
		"never valid":    {object, `{"b":"x"}`, []modeltest.Reply{wrong}},
		"not an object":  {`{"type":"array"}`, `[1]`, []modeltest.Reply{say("[1]")}},
		"newer keywords": {newer, `{"a":"x"}`, []modeltest.Reply{say(`{"a":"x"}`)}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "reviewer")
			r.Schema = json.RawMessage(c.schema)
			r.script(c.script...)
			if reply := r.turn(); reply.Text != c.want || reply.Session == "" {
				t.Errorf("got %+v, want %s", reply, c.want)
			}
		})
	}
}

func TestNotLoggedIn(t *testing.T) {
	r := newRig(t, "reviewer")
	r.script()
	r.Env = append(r.Env, "ANTHROPIC_API_KEY=")
	r.fails(provider.Auth, "claude auth login")
}

func TestCostLimitIsOfThisTurn(t *testing.T) {
	r := newRig(t, "reviewer")
	look := call("Glob", "pattern", "*")
	look.Repeat = true
	r.script(say("one"), say("two"), look)
	first := r.turn()
	r.Session, r.MaxCostUSD = first.Session, 1.5*first.CostUSD
	r.turn()
	r.fails(provider.Budget, "budget")
	if n := len(r.model.Requests()); n != 4 {
		t.Errorf("%d requests, want two for the turn that was stopped", n)
	}
}

func TestLateSteeringIsAnswered(t *testing.T) {
	r := newRig(t, "coder")
	steer := make(chan string)
	r.Steer = steer
	r.Listener = steerOnSpend{steer: steer, once: new(sync.Once)}
	r.script(say("first"), call("Bash", "command", "echo x > ran"), say("second"))
	if reply := r.turn(); reply.Text != "second" || r.read("ran") == "" || reply.OutputTokens != 3*modeltest.OutputTokens {
		t.Errorf("got %+v", reply)
	}
	r.sent("LATE-WORDS")
}

// steerOnSpend steers when the first reply has been streamed.
type steerOnSpend struct {
	provider.Listener
	steer chan<- string
	once  *sync.Once
}

func (s steerOnSpend) Tools(int)            {}
func (s steerOnSpend) Spent(provider.Spend) { s.once.Do(func() { s.steer <- "LATE-WORDS" }) }

func TestLongContext(t *testing.T) {
	r := newRig(t, "reviewer")
	r.Model, r.LongContext = "claude-sonnet-4-5", true
	r.script(say("done"))
	r.turn()
	r.sent(`"model":"claude-sonnet-4-5"`, "1M context")
}

func TestOtherAPIErrorIsNotSuccess(t *testing.T) {
	r := newRig(t, "reviewer")
	r.script()
	r.fails(provider.Exit, "script has run out")
}

func TestCancelKeepsTheSpend(t *testing.T) {
	for name, script := range map[string][]modeltest.Reply{
		"in a command": {call("Bash", "command", "echo x > started; sleep 999")},
		"in a request": {call("Bash", "command", "echo x > started"), {Hang: true}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "coder")
			r.script(script...)
			ctx, cancel := context.WithCancel(t.Context())
			go func() {
				for ctx.Err() == nil && (r.read("started") == "" || len(r.model.Requests()) < len(script)) {
					time.Sleep(10 * time.Millisecond)
				}
				cancel()
			}()
			reply, err := r.agent.Turn(ctx, r.Request)
			if !errors.Is(err, context.Canceled) || reply.InputTokens != modeltest.InputTokens || reply.CostUSD <= 0 {
				t.Errorf("got %+v, %v", reply, err)
			}
		})
	}
}
