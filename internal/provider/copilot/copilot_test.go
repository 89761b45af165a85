//go:build unix

package copilot

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fleet/fleet/internal/modeltest"
	"github.com/fleet/fleet/internal/permission"
	"github.com/fleet/fleet/internal/provider"
)

// What every provider must do is tested in package conformance.

func request(t *testing.T, agentType string) provider.Request {
	profile, _ := permission.For(agentType)
	return provider.Request{Prompt: "go", Profile: profile, Dir: t.TempDir(), Tag: rand.Text(), Log: io.Discard}
}

// converse takes a turn with the real CLI, and returns the reply and the model's last request.
func converse(t *testing.T, req provider.Request, script ...modeltest.Reply) (provider.Reply, string) {
	agent := New(Params{Command: []string{modeltest.Binary(t, "copilot")}})
	t.Parallel()
	model := modeltest.Start(script...)
	defer model.Close()
	req.Env, req.Log = model.CopilotEnv(t, t.TempDir()), t.Output()
	reply, err := agent.Turn(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return reply, model.Requests()[len(script)-1]
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

func TestEveryFileOfAPatchIsDecided(t *testing.T) {
	req := request(t, "researcher")
	req.Model = "gpt-5.2-codex"
	patch := func(body string) modeltest.Reply {
		return modeltest.Call("apply_patch", "input", "*** Begin Patch\n"+body+"*** End Patch\n")
	}
	converse(t, req,
		patch("*** Add File: .plans/a.md\n+a\n"),
		patch("*** Add File: .plans/b.md\n+b\n*** Add File: main.go\n+x\n"),
		patch("*** Update File: .plans/a.md\n*** Move to: main.go\n@@\n-a\n+x\n"),
		modeltest.Say("done"))
	if !exists(req.Dir, ".plans/a.md") || exists(req.Dir, "main.go") {
		t.Error("want the plan written, and nothing else")
	}
}

func TestEffort(t *testing.T) {
	req := request(t, "reviewer")
	req.Model, req.Effort = "claude-opus-4.7", "hihg"
	if _, err := New(Params{Command: []string{"false"}}).Turn(t.Context(), req); err == nil || !strings.Contains(err.Error(), `no effort "hihg"`) {
		t.Errorf("got %v", err)
	}
	req.Effort = "low"
	if _, sent := converse(t, req, modeltest.Say("done")); !strings.Contains(sent, `"effort":"low"`) {
		t.Error("the effort was not sent")
	}
}

func TestSubagentIsDecidedToo(t *testing.T) {
	req := request(t, "coder")
	reply, _ := converse(t, req,
		modeltest.Call("task", "description", "help", "prompt", "write it", "agent_type", "general-purpose", "name", "aide", "mode", "sync"),
		modeltest.Call("create", "path", filepath.Join(req.Dir, ".git"), "file_text", "x"),
		modeltest.Call("create", "path", filepath.Join(req.Dir, "a"), "file_text", "x"),
		modeltest.Say("half done"), modeltest.Say("done"))
	if exists(req.Dir, ".git") || !exists(req.Dir, "a") || reply.Text != "done" || reply.OutputTokens != 5*modeltest.OutputTokens {
		t.Errorf("got %+v", reply)
	}
}

func TestSearchStaysInTheWorkspace(t *testing.T) {
	req, outside := request(t, "reviewer"), t.TempDir()
	if err := errors.Join(
		os.WriteFile(filepath.Join(outside, "private-name"), []byte("PRIVATE-TEXT"), 0o600),
		os.WriteFile(filepath.Join(req.Dir, "a"), []byte("INSIDE-TEXT"), 0o600),
		os.Symlink(outside, filepath.Join(req.Dir, "out")),
	); err != nil {
		t.Fatal(err)
	}
	grep := func(name string, value any) modeltest.Reply {
		return modeltest.Reply{Tool: "grep", Input: map[string]any{"pattern": "TEXT", "output_mode": "content", name: value}}
	}
	_, sent := converse(t, req,
		grep("paths", "."), grep("paths", "out"), grep("paths", []string{".", outside}), grep("paths", `["`+outside+`"]`), grep("path", outside), grep("glob", "../**"),
		modeltest.Call("glob", "pattern", "../*/*"), modeltest.Call("glob", "pattern", outside+"/*"), modeltest.Call("glob", "pattern", "**/*"),
		modeltest.Call("glob", "pattern", "{"+outside+",..,out}/**"), modeltest.Say("done"))
	if !strings.Contains(sent, "INSIDE-TEXT") || strings.Contains(sent, "PRIVATE-TEXT") || strings.Contains(sent, "private-name") {
		t.Error("want only the workspace searched")
	}
}

func TestServerByURL(t *testing.T) {
	binary := modeltest.Binary(t, "copilot")
	t.Parallel()
	model := modeltest.Start(modeltest.Say("REPLY-1"), modeltest.Say("REPLY-2"), modeltest.Reply{Hang: true})
	defer model.Close()
	req := request(t, "reviewer")
	req.Env = append(model.CopilotEnv(t, t.TempDir()), tokenVariable+"=dummy")
	server := req.Start([]string{binary, "--headless", "--no-auto-update"})
	defer func() { _ = server.Stop() }()
	agent := New(Params{URL: "127.0.0.1:" + awaitPort(server.Stdout, io.Discard)})
	for _, want := range []string{"REPLY-1", "REPLY-2"} {
		reply, err := agent.Turn(t.Context(), req)
		if req.Session = reply.Session; err != nil || reply.Text != want {
			t.Fatalf("got %+v, %v", reply, err)
		}
	}
	if !strings.Contains(model.Requests()[1], "REPLY-1") {
		t.Error("the conversation was not continued")
	}

	stranger := req
	stranger.Env = model.CopilotEnv(t, t.TempDir())
	if _, err := agent.Turn(t.Context(), stranger); class(err) != provider.Unusable {
		t.Errorf("without the token: %v", err)
	}

	go func() {
		for len(model.Requests()) < 3 && t.Context().Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		_ = server.Stop()
	}()
	if _, err := agent.Turn(t.Context(), req); class(err) != provider.Transient {
		t.Errorf("when the server goes: %v", err)
	}
}

func class(err error) provider.Class {
	known, _ := errors.AsType[*provider.Error](err)
	return value(known).Class
}

func TestNotLoggedIn(t *testing.T) {
	agent := New(Params{Command: []string{modeltest.Binary(t, "copilot")}})
	t.Parallel()
	model := modeltest.Start()
	defer model.Close()
	req := request(t, "reviewer")
	// The CLI itself stays offline, with its mock; only the session is left with no service to use.
	req.Env = append(model.CopilotEnv(t, t.TempDir()), "COPILOT_PROVIDER_BASE_URL=")
	req.Launcher = []string{"env", "COPILOT_PROVIDER_BASE_URL=" + model.URL}
	if _, err := agent.Turn(t.Context(), req); class(err) != provider.Auth {
		t.Errorf("got %v", err)
	}
}

func TestUnusable(t *testing.T) {
	for want, params := range map[string]Params{
		"code 3: broken": {Command: []string{"/bin/sh", "-c", "echo broken >&2; exit 3"}},
		"is not a port":  {URL: "https://localhost:1"},
		`"0" is not`:     {URL: "0"},
		`"[x:y]:1" is`:   {URL: "[x:y]:1"},
		`"[x]:y" is`:     {URL: "[x]:y"},
	} {
		if _, err := New(params).Turn(t.Context(), request(t, "coder")); class(err) != provider.Unusable || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", params, err, want)
		}
	}
}
