//go:build unix

package acp

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fleet/fleet/internal/modeltest"
	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/provider"
)

// request returns a Request, and a way to read its transcript.
func request(t *testing.T, agentType string) (provider.Request, func() string) {
	home := t.TempDir()
	log, err := os.Create(filepath.Join(home, "log"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { log.Close() })
	req := provider.Request{Prompt: "go", Dir: t.TempDir(), StateDir: t.TempDir(), Env: modeltest.BareEnv(home), Tag: rand.Text(), Log: log}
	req.Profile, _ = permission.For(agentType)
	return req, func() string {
		text, _ := os.ReadFile(log.Name())
		return string(text)
	}
}

// scripted is an agent that does what no real one would do on demand. What it hears goes to the transcript.
func scripted(script string) provider.Provider {
	return New([]string{"sh", "-c", `
		hear() { read -r line; printf '%s\n' "$line" >&2; }
		answer() { n=$((n+1)); printf '{"id":%s,"result":{%s}}\n' $n "$1"; }
		update() { printf '{"method":"session/update","params":{"sessionId":"s","update":{%s}}}\n' "$1"; }
		say() { update '"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"'$1'"}'; }
		ask() {
			printf '{"id":"q","method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"c",%s},' "$1"
			echo '"options":[{"optionId":"ever","name":"","kind":"allow_always"},{"optionId":"yes","name":"","kind":"allow_once"},{"optionId":"no","name":"","kind":"reject_once"}]}}'
			hear
		}
		begin() { hear; answer '"protocolVersion":1'; hear; answer '"sessionId":"s"'; hear; }
		end() { answer '"stopReason":"end_turn"'"$1"; }
	` + script})
}

func TestCallsAreDecidedByKindAndPath(t *testing.T) {
	for call, want := range map[string]string{
		`"kind":"edit","locations":[{"path":".plans/a"}]`:                    "yes",
		`"kind":"edit","rawInput":{"file_path":".plans/a"}`:                  "yes",
		`"kind":"move","locations":[{"path":".plans/a"},{"path":"main.go"}]`: "no",
		`"kind":"edit","content":[{"type":"diff","path":"b","newText":""}]`:  "no",
		`"kind":"edit"`: "no",
		`"kind":"read","locations":[{"path":"../a"}]`: "no",
		`"kind":"search"`: "yes",
		`"kind":"execute","title":"mcp__ours__tool"`: "no",
		`"kind":"other","title":"mcp__ours__tool"`:   "yes",
		`"kind":"other","title":"mcp__theirs__tool"`: "no",
		`"kind":"fetch"`:    "no",
		`"kind":"teleport"`: "no",
	} {
		req, log := request(t, "researcher")
		req.Servers = []provider.MCPServer{{Name: "ours", Transport: "stdio", Command: "SERVER"}}
		_, err := scripted("begin; ask '"+call+"'; end").Turn(t.Context(), req)
		if err != nil || !strings.Contains(log(), `"optionId":"`+want+`"`) || !strings.Contains(log(), `"command":"SERVER"`) {
			t.Errorf("%s: want %s, got %v\n%s", call, want, err, log())
		}
	}
}

func TestFailuresAreClassed(t *testing.T) {
	for script, want := range map[string]provider.Class{
		`begin; say half; printf '{"id":3,"result":{"stopR'`: provider.Transient,
		`begin; exit 3`: provider.Exit,
		`begin; answer '"stopReason":"max_tokens"'`:                          provider.Exit,
		`begin; echo '{"id":3,"error":{"code":-32000,"message":"sign in"}}'`: provider.Auth,
		`hear; answer '"protocolVersion":9'`:                                 provider.Unusable,
		`begin; update '"sessionUpdate":"tool_call","toolCallId":"c","title":"rm a","kind":"execute","status":"completed"'; end`: provider.Unusable,
	} {
		req, _ := request(t, "reviewer")
		_, err := scripted(script).Turn(t.Context(), req)
		if failure, ok := errors.AsType[*provider.Error](err); !ok || failure.Class != want {
			t.Errorf("%s: got %#v", script, err)
		}
	}
}

func TestLinesOfAnyLengthAtAnyRate(t *testing.T) {
	req, _ := request(t, "reviewer")
	reply, err := scripted(`begin
		printf '{"method":"noise","params":"'; head -c 70000000 /dev/zero | tr '\0' x; echo '"}'
		for i in $(seq 5000); do say a; done; end`).Turn(t.Context(), req)
	if err != nil || len(reply.Text) != 5000 {
		t.Errorf("got %d bytes, %v", len(reply.Text), err)
	}
}

func TestASessionIsForkedAndCountedOn(t *testing.T) {
	req, log := request(t, "reviewer")
	usage := func(n int) string {
		return fmt.Sprintf(`; end ',"usage":{"inputTokens":%d,"outputTokens":%[1]d,"totalTokens":0}'`, n)
	}
	first, err := scripted("begin"+usage(10)).Turn(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	req.Session, req.Model = first.Session, "MODEL"
	second, err := scripted(`hear; answer '"protocolVersion":1,"agentCapabilities":{"sessionCapabilities":{"fork":{}}}'
		hear; say history; answer '"sessionId":"s","configOptions":[{"id":"m","category":"model"}]'; hear; answer; hear; say new`+usage(25)).Turn(t.Context(), req)
	if err != nil || second.Text != "new" || second.InputTokens != 15 || !strings.Contains(log(), "session/fork") || !strings.Contains(log(), `"value":"MODEL"`) {
		t.Errorf("got %+v, %v\n%s", second, err, log())
	}
	req.Session = ""
	if _, err := scripted("begin").Turn(t.Context(), req); !strings.Contains(fmt.Sprint(err), "has no choice of model") {
		t.Errorf("a model that cannot be chosen: %v", err)
	}
}

func geminiRequest(t *testing.T, agentType string, script ...modeltest.Reply) (provider.Request, func() string) {
	t.Parallel()
	req, log := request(t, agentType)
	model := modeltest.Start(script...)
	t.Cleanup(model.Close)
	var err error
	if req.Env, err = model.GeminiEnv(t.TempDir()); err != nil {
		t.Fatal(err)
	}
	return req, log
}

func TestGeminiAsksEvenAboutLooking(t *testing.T) {
	cli := Gemini([]string{modeltest.Binary(t, "gemini")})
	req, log := geminiRequest(t, "tester", modeltest.Call("run_shell_command", "command", "ls"), modeltest.Call("list_directory", "dir_path", "."),
		modeltest.Call("glob", "pattern", "*"), modeltest.Call("grep_search", "pattern", "x"), modeltest.Call("write_file", "file_path", "a", "content", "x"), modeltest.Say("done"))
	_, err := cli.Turn(t.Context(), req)
	if written, _ := os.ReadDir(req.Dir); err != nil || len(written) > 0 || strings.Count(log(), ": allowed\n") != 4 {
		t.Errorf("%v; wrote %v\n%s", err, written, log())
	}
}

func TestGeminiTakesTheUsersKeyAndNotTheRepositorys(t *testing.T) {
	cli := Gemini([]string{modeltest.Binary(t, "gemini")})
	req, _ := geminiRequest(t, "reviewer", modeltest.Say("done"))
	req.Env = slices.DeleteFunc(req.Env, func(entry string) bool { return strings.HasPrefix(entry, "GEMINI_API_KEY=") })
	for _, c := range []struct {
		dir      string
		loggedIn bool
	}{{req.Dir, false}, {geminiHome(req.Env), true}} {
		if err := os.WriteFile(filepath.Join(c.dir, ".env"), []byte("GEMINI_API_KEY=dummy\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := cli.Turn(t.Context(), req); (err == nil) != c.loggedIn || err != nil && !strings.Contains(err.Error(), "not logged in") {
			t.Errorf("with a key in %s: %v", c.dir, err)
		}
	}
}

// The CLI does not say where these look, so it is trusted to confine them.
func TestGeminiSearchesOnlyTheWorkspace(t *testing.T) {
	t.Parallel()
	cli := Gemini([]string{modeltest.Binary(t, "gemini")})
	req, _ := request(t, "reviewer")
	outside := t.TempDir()
	model := modeltest.Start(
		modeltest.Call("list_directory", "dir_path", outside),
		modeltest.Call("glob", "pattern", outside+"/*"),
		modeltest.Call("glob", "pattern", "../"+filepath.Base(outside)+"/*"),
		modeltest.Call("grep_search", "pattern", "TEXT", "dir_path", outside),
		modeltest.Call("grep_search", "pattern", "TEXT", "include_pattern", outside+"/*"),
		modeltest.Say("done"))
	defer model.Close()
	env, err := model.GeminiEnv(t.TempDir())
	if err := errors.Join(err, os.WriteFile(filepath.Join(outside, "PRIVATE-NAME"), []byte("PRIVATE-TEXT"), 0o600)); err != nil {
		t.Fatal(err)
	}
	req.Env = env
	_, err = cli.Turn(t.Context(), req)
	if i := slices.IndexFunc(model.Requests(), func(body string) bool { return strings.Contains(body, "PRIVATE-") }); err != nil || i >= 0 {
		t.Errorf("%v; call %d looked outside", err, i)
	}
}

func TestARealAgentNeedsNoPreset(t *testing.T) {
	cli := New([]string{modeltest.Binary(t, "gemini"), "--acp"})
	req, log := geminiRequest(t, "reviewer", modeltest.Call("write_file", "file_path", "a", "content", "x"), modeltest.Say("done"))
	if reply, err := cli.Turn(t.Context(), req); err != nil || reply.Text != "done" || !strings.Contains(log(), "denied: this agent may not write") {
		t.Errorf("got %+v, %v\n%s", reply, err, log())
	}
}
