package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fleet/fleet/internal/modeltest"
	"github.com/fleet/fleet/internal/sandbox"
)

// TestConfinedCLIs has each real CLI run a command that writes inside the
// workspace and outside it. testdata/sandbox/claude.txtar does so for Claude Code.
func TestConfinedCLIs(t *testing.T) {
	if enforced, why := sandbox.Status(); !enforced {
		t.Skip(why)
	}
	const command = "touch inside ../outside"
	for name, cli := range map[string]struct {
		call modeltest.Reply
		env  func(s *modeltest.Server, home string) ([]string, error)
	}{
		"copilot": {
			modeltest.Call("bash", "command", command, "description", "a command"),
			func(s *modeltest.Server, home string) ([]string, error) { return s.CopilotEnv(t, home), nil },
		},
		"codex":  {modeltest.Call("exec", modeltest.FreeText, fmt.Sprintf("text(await tools.exec_command({cmd: %q}))", command)), (*modeltest.Server).CodexEnv},
		"gemini": {modeltest.Call("run_shell_command", "command", command), (*modeltest.Server).GeminiEnv},
	} {
		t.Run(name, func(t *testing.T) {
			binary, home, dir := modeltest.Binary(t, name), t.TempDir(), filepath.Join(t.TempDir(), "workspace")
			server := modeltest.Start(cli.call, modeltest.Say("Done."))
			defer server.Close()
			env, err := cli.env(server, home)
			if err != nil {
				t.Fatal(err)
			}
			config, _ := json.Marshal(map[string]any{"provider": name, "providers": map[string]any{name: map[string]any{"type": name, "command": []string{binary}}}})
			writeFile(t, filepath.Join(home, ".fleet", "config.json"), string(config))
			writeFile(t, filepath.Join(dir, "w.workflow.md"), "---\nstages: [{ name: work, agents: [coder], prompt: Work., timeout: 1m }]\n---\n")
			cmd := exec.Command("fleet", "run", "w.workflow.md")
			cmd.Dir, cmd.Env = dir, env
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			if _, err := os.Stat(filepath.Join(dir, "inside")); err != nil {
				t.Error(err)
			}
			if _, err := os.Stat(filepath.Join(dir, "..", "outside")); err == nil {
				t.Error("it wrote outside the workspace")
			}
		})
	}
}

// BenchmarkConfined times a chain of steps that do nothing, in a clone of this
// repository. What a step takes beyond a run stage is mostly its confinement.
func BenchmarkConfined(b *testing.B) {
	const steps = 50
	binary, dir := buildFleet(b), b.TempDir()
	timeCommand(b, "../..", "git", "clone", "-q", ".", filepath.Join(dir, "clone"))
	writeFile(b, filepath.Join(dir, "home", ".fleet", "config.json"), `{"provider": "p", "providers": {"p": {"type": "command", "command": ["/bin/true"]}}}`)
	for _, kind := range [][2]string{
		{"run", "run: /bin/true"}, {"gate", "gates: [{ run: /bin/true }]"},
		{"reviewer", "agents: [reviewer], prompt: x"}, {"coder", "agents: [coder], prompt: x"}, {"tester", "agents: [tester], prompt: x"},
	} {
		b.Run(kind[0], func(b *testing.B) {
			var stages strings.Builder
			for i := range steps {
				fmt.Fprintf(&stages, "  - { name: s%d, %s }\n", i, kind[1])
			}
			writeFile(b, filepath.Join(dir, "w.workflow.md"), "---\nstages:\n"+stages.String()+"---\n")
			var times []time.Duration
			for b.Loop() {
				times = append(times, timeCommand(b, dir, "env", "-C", "clone", binary, "run", "../w.workflow.md"))
			}
			b.ReportMetric(median(times).Seconds()*1000/steps, "ms/step")
		})
	}
}

func writeFile(t testing.TB, path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
