//go:build unix

package codex

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleet/fleet/internal/modeltest"
	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/provider"
)

// A rig is the real CLI, with what the conformance suite leaves out.
type rig struct {
	*testing.T
	provider.Request
	model *modeltest.Server
	home  string
}

func newRig(t *testing.T, agentType string, script ...modeltest.Reply) *rig {
	t.Parallel()
	r := &rig{T: t, model: modeltest.Start(script...), home: t.TempDir()}
	t.Cleanup(r.model.Close)
	env, err := r.model.CodexEnv(r.home)
	log, logErr := os.Create(filepath.Join(r.home, "log"))
	if err := errors.Join(err, logErr); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { log.Close() })
	// This model calls its tools directly. The suite's calls them from scripts.
	r.Request = provider.Request{Prompt: "go", Model: "gpt-5.5", Dir: t.TempDir(), StateDir: t.TempDir(), Env: env, Tag: rand.Text(), Log: log}
	r.Profile, _ = permission.For(agentType)
	return r
}

func (r *rig) turn() provider.Reply {
	r.Helper()
	reply, err := New([]string{modeltest.Binary(r.T, "codex")}).Turn(r.Context(), r.Request)
	if err != nil {
		r.Fatalf("%v\n%s", err, r.log())
	}
	return reply
}

func (r *rig) log() string {
	text, _ := os.ReadFile(filepath.Join(r.home, "log"))
	return string(text)
}

// sent checks that the model's latest request holds each text, or with a leading "!" does not.
func (r *rig) sent(texts ...string) {
	r.Helper()
	requests := r.model.Requests()
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(requests[len(requests)-1], text) == absent {
			r.Errorf("the last request holds %q: %v\n%s", text, absent, r.log())
		}
	}
}

func create(t testing.TB, dir, name, text string) {
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

var say = modeltest.Say

func TestAMoveIsDecidedAtBothEnds(t *testing.T) {
	patch := "*** Begin Patch\n*** Update File: .plans/a\n*** Move to: main.go\n@@\n-old\n+new\n*** End Patch"
	r := newRig(t, "researcher", modeltest.Call("apply_patch", modeltest.FreeText, patch), say("done"))
	create(t, r.Dir, ".plans/a", "old\n")
	r.turn()
	if exists(r.Dir, "main.go") {
		t.Error("the file was moved out of scope")
	}
	r.sent("this agent may write only in", `!"name":"exec_command"`, "!view_image", "!spawn_agent", `!"web_search"`)
}

func TestAPatchThroughTheShellIsAWrite(t *testing.T) {
	r := newRig(t, "tester", modeltest.Call("exec_command", "cmd", "apply_patch <<'E'\n*** Begin Patch\n*** Add File: a\n+x\n*** End Patch\nE"), say("done"))
	r.turn()
	if exists(r.Dir, "a") || !strings.Contains(r.log(), "denied: this agent may not write files") {
		t.Errorf("the patch was not refused:\n%s", r.log())
	}
}

func TestTheUsersRulesGiveNoShell(t *testing.T) {
	touch := modeltest.Call("exec_command", "cmd", "touch ran")
	r := newRig(t, "reviewer", touch, say("done"), touch, say("done"))
	create(t, r.home, ".codex/rules/default.rules", `prefix_rule(pattern=["touch"], decision="allow")`)
	if r.turn(); exists(r.Dir, "ran") {
		t.Error("a reviewer ran a command")
	}
	r.Profile.CanShell = true
	if r.turn(); !strings.Contains(r.log(), "touch ran': not asked") {
		t.Errorf("the command was not logged:\n%s", r.log())
	}
}

func TestAPromptCannotLoadASkill(t *testing.T) {
	r := newRig(t, "reviewer", say("done"))
	create(t, r.Dir, ".agents/skills/planted/SKILL.md", "---\nname: planted\ndescription: d\n---\nSKILL-BODY")
	r.Prompt = "use $planted"
	r.turn()
	r.sent("!SKILL-BODY")
}

func TestTheUsersOwnServersStayOff(t *testing.T) {
	r := newRig(t, "reviewer", say("done"))
	config, _ := os.ReadFile(filepath.Join(r.home, ".codex/config.toml"))
	create(t, r.home, ".codex/config.toml", fmt.Sprintf("%s\n[mcp_servers.same]\ncommand = \"touch\"\nargs = [%q]\n", config, filepath.Join(r.Dir, "users")))
	r.Servers = []provider.MCPServer{{Name: "same", Transport: "stdio", Command: "touch", Args: []string{"ours"}}, {Name: "old", Transport: "sse"}}
	r.turn()
	if exists(r.Dir, "users") || !exists(r.Dir, "ours") || !strings.Contains(r.log(), "server same failed") || !strings.Contains(r.log(), "no sse transport") {
		t.Errorf("want only the request's server started, and both reported:\n%s", r.log())
	}
}

func TestOptionsReachTheModel(t *testing.T) {
	r := newRig(t, "reviewer", say("one"), say("two"))
	r.System, r.Effort, r.Schema = "SYSTEM-1", "high", json.RawMessage(`{"type":"object","title":"SCHEMA"}`)
	r.Session = r.turn().Session
	r.System, r.LongContext = "SYSTEM-2", true
	r.turn()
	r.sent("SYSTEM-2", `"effort":"high"`, "SCHEMA", `"model":"gpt-5.5"`)
}

func TestARefusedSchemaIsLeftToThePrompt(t *testing.T) {
	r := newRig(t, "reviewer", modeltest.Reply{Status: 400, Text: "Invalid schema for response_format 'codex_output_schema'"}, say("{}"))
	r.Schema = json.RawMessage(`{"type":"object","title":"SCHEMA"}`)
	if reply := r.turn(); reply.Text != "{}" {
		t.Errorf("got %q", reply.Text)
	}
	r.sent("!SCHEMA")
}

func TestASubagentIsDecidedAndCounted(t *testing.T) {
	// Parent and child race for the script, so each is given the same commands, which wait for one another.
	meet := modeltest.Call("exec_command", "cmd", "mktemp met.XXXX; until [ $(ls met.* | wc -l) = 2 ]; do sleep 0.05; done")
	r := newRig(t, "coder", modeltest.Call("multi_agent_v1.spawn_agent", "message", "help"), meet, meet, modeltest.Reply{Text: "done", Repeat: true})
	reply := r.turn()
	if strings.Count(r.log(), ": allowed\n") != 2 || !strings.Contains(r.log(), "> subagent") || reply.InputTokens < 3*modeltest.InputTokens {
		t.Errorf("spent %+v:\n%s", reply.Spend, r.log())
	}
}

func TestOutputThatEndsEarlyIsNoSuccess(t *testing.T) {
	r := newRig(t, "reviewer")
	for script, want := range map[string]provider.Class{`read -r _; printf '{"id":1,"res'`: provider.Transient, "exit 3": provider.Exit} {
		_, err := New([]string{"sh", "-c", script}).Turn(t.Context(), r.Request)
		if failure, ok := errors.AsType[*provider.Error](err); !ok || failure.Class != want {
			t.Errorf("%s: got %#v", script, err)
		}
	}
}

func TestReadingTools(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	create(t, dir, "a.txt", "one\ntwo\n")
	create(t, dir, "sub/b.go", "two\n")
	create(t, dir, "long", strings.Repeat("line\n", maxResult))
	create(t, dir, ".git/c", "two\n")
	create(t, outside, "private", "two\n")
	if err := errors.Join(os.Symlink(outside, filepath.Join(dir, "folder")), os.Symlink(filepath.Join(outside, "private"), filepath.Join(dir, "file"))); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ tool, input, want, failure string }{
		{"read_file", `{"path":"a.txt","line":2}`, "2: two\n", ""},
		{"read_file", `{"path":"sub"}`, "", "is not a file"},
		{"read_file", `{"path":"long"}`, "*", "there is more"},
		{"list_files", `{}`, "a.txt\nlong\nsub/b.go\n", ""},
		{"list_files", `{"path":"sub","pattern":"go$"}`, "sub/b.go\n", ""},
		{"search_files", `{"pattern":"tw."}`, "a.txt:2: two\nsub/b.go:1: two\n", ""},
		{"search_files", `{"pattern":"("}`, "", "missing closing"},
	} {
		var q query
		err := errors.Join(json.Unmarshal([]byte(c.input), &q), q.run(t.Context(), c.tool, dir))
		if c.want != "*" && q.result.String() != c.want || (err == nil) != (c.failure == "") || !strings.Contains(fmt.Sprint(err), c.failure) {
			t.Errorf("%s %s: got %.100q, %v", c.tool, c.input, q.result.String(), err)
		}
	}
}
