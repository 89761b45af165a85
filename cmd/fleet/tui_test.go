package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fleet/fleet/internal/modeltest"
)

// escapes would retitle the window, fill the clipboard, clear the screen, ring and reverse what follows.
const escapes = "a\x1b]2;owned\ab\x1b]52;c;b3duZWQ=\ac\x1b[2Jd\a\u202e日本語"

const escapesShown = `abcd\x07\u202e日本語`

const shipWorkflow = `---
description: Ship a build.
command: ship
params: { target: { enum: [staging, live], default: staging, description: Where it goes. } }
stages:
  - { name: confirm, ask: "Ship to {{ params.target }}?" }
outputs: { report: "shipped, {{ stages.confirm.output.comment }}" }
---
`

// terminalScript has the coordinator ask and then spawn two coders, who wait for a file before they write.
func terminalScript(release string) (script []modeltest.Reply) {
	add := func(when string, replies ...modeltest.Reply) {
		for _, r := range replies {
			r.When = when
			script = append(script, r)
		}
	}
	add("# This session",
		modeltest.Reply{Tool: "mcp__fleet__ask_user", Input: map[string]any{"question": "In which language?", "choices": []string{"English", "French"}}},
		modeltest.Call("mcp__fleet__spawn_worker", "name", "alpha", "agent_type", "coder", "prompt", "Write alpha.txt"),
		modeltest.Call("mcp__fleet__spawn_worker", "name", "beta", "agent_type", "coder", "prompt", "Write beta.txt"),
		modeltest.Say("I have started **two** coders:\n\n- `alpha`\n- `beta`\n\n"+escapes),
		modeltest.Reply{Hang: true},
		modeltest.Say("I got the queued one."),
		modeltest.Say("Both files are in."),
	)
	for _, name := range []string{"alpha", "beta"} {
		write := modeltest.Call("Bash", "command", fmt.Sprintf("until waitfor %s; do :; done; echo %s > %[2]s.txt", release, name))
		write.Input["timeout"] = 600_000 // it waits through two of the coordinator's turns
		write.Text = name + " says " + escapes
		add(`You are the worker \"`+name, write, modeltest.Say("Wrote "+name+".txt"))
	}
	return script
}

// takesHang reports whether a request is the one that gets no answer. An interrupt before it would leave that for the next turn.
func takesHang(request string) bool {
	return strings.Contains(request, "# This session") && strings.Contains(request, "Think hard.")
}

// TestTerminal holds a whole conversation in tmux, through the real Claude Code.
func TestTerminal(t *testing.T) {
	claude := modeltest.Binary(t, "claude")
	for _, columns := range []int{80, 160} {
		if testing.Short() && columns == 80 {
			continue
		}
		t.Run(fmt.Sprint(columns), func(t *testing.T) {
			t.Parallel()
			release := filepath.Join(t.TempDir(), "release")
			model := modeltest.Start(terminalScript(release)...)
			t.Cleanup(model.Close)
			w := openTmux(t, columns, model.Env(t.TempDir()), map[string]string{".fleet/workflows/ship.workflow.md": shipWorkflow})
			w.run("sh", "-c", `printf '{"provider":"claude","providers":{"claude":{"type":"claude","command":["%s"]}}}' "$0" > "$FLEET_HOME/config.json"`, claude)
			w.tmux("set", "-s", "set-clipboard", "on")
			w.press("fleet --name demo; echo first exit $?", "Enter")
			w.awaits("Message the coordinator", "demo · claude", map[int]string{80: "!Workers", 160: "│ Workers"}[columns])

			w.tmux("set-buffer", "Add two files.\nKeep them short.", ";", "paste-buffer", "-dp")
			w.awaits("│ ❯ Add two files.", "│   Keep them short.")
			w.press("Enter")
			w.awaits("Question from coordinator", "In which language?", "2. French", "Choose with")
			w.press("2", "Enter")
			w.awaits("↳ French", `▸ spawn_worker agent_type="coder"`, "● I have started two coders:", "• alpha", escapesShown, "2 workers", "running · ", "!Working")

			w.press("Tab")
			w.awaits("1 of 2", "alpha says "+escapesShown, "> Bash", "!I have started")
			w.press("Tab")
			w.awaits("2 of 2", "beta says")
			w.press("Escape")
			w.awaits("I have started")

			w.press("Think hard.", "Enter", "And then this.", "Enter")
			w.awaits("Working", "queued ❯ And then this.")
			for !slices.ContainsFunc(model.Requests(), takesHang) {
				w.awaits("Working")
			}
			w.press("Escape")
			w.awaits("interrupted", "I got the queued one.", "!queued ❯")

			writeFile(t, release, "go")
			w.awaits("✓ alpha: succeeded", "✓ beta: succeeded", "Both files are in.", "!Working")
			model.Sent(t, "Add two files.\\nKeep them short.", "French", "Wrote alpha.txt", "Wrote beta.txt")
			if got := w.run("sh", "-c", "cat alpha.txt beta.txt; git worktree list | grep -c ."); got != "alpha\nbeta\n1\n" {
				t.Errorf("merged: %q", got)
			}
			if got := w.tmux("display", "-p", "#{pane_title} #{buffer_sample}"); strings.Contains(got, "owned") {
				t.Errorf("an agent set the title or the clipboard: %s", got)
			}

			w.press("/shi")
			w.awaits("❯ /ship", "Ship a build.")
			w.press("Tab", "--t")
			w.awaits("--target", "Where it goes.")
			w.press("Tab", "l", "Tab", "Enter", "Down", "Enter")
			w.awaits("Approval for ship", "Ship to live?", "1. Approve", "Choose with")
			w.press("Down", "with care", "Enter")
			w.awaits("✓ ship: succeeded: shipped, with care", "!Approval for")

			w.tmux("resize-window", "-x", fmt.Sprint(240-columns))
			w.awaits("╭"+strings.Repeat("─", 238-columns)+"╮", map[int]string{80: "│ Workers", 160: "!Workers"}[columns])
			w.press("C-c")
			w.awaits("again to leave")
			w.press("C-c")
			w.awaits("to go on: fleet --resume ", "!Message the", "first exit 0")

			w.press("NO_COLOR=yes fleet --resume-all; echo second exit $?", "Enter")
			w.awaits("Resume a session", "demo", "Add two files.")
			w.press("Enter")
			w.awaits("Both files are in.", "✓ ship")
			if color := regexp.MustCompile(`\[(\d+;)*3[0-8]\b`).FindString(w.tmux("capture-pane", "-pe")); color != "" {
				t.Errorf("color %q under NO_COLOR", color)
			}
			w.press("Up")
			w.awaits("│ ❯ /ship --target live")
			w.press("C-c", "C-d")
			w.awaits("!Message the", "second exit 0") // until then it may write to the folders that the test removes
		})
	}
}

// BenchmarkWorkerView opens the view of a worker that has logged 100 MB, and closes it.
func BenchmarkWorkerView(b *testing.B) {
	w := openTmux(b, 160, []string{"AGENTS_FLEET_SESSION_TELEMETRY_MAX_MB=200"}, map[string]string{".fleet/workflows/chatter.workflow.md": `---
command: chatter
stages: [{ name: talk, run: "head -c 100000000 <(yes a line of a long log, as a build would print it); echo; echo the last line" }]
---
`})
	w.press("fleet", "Enter")
	w.awaits("Message the coordinator")
	w.press("/chatter", "Enter")
	w.awaits("chatter: succeeded")
	for b.Loop() {
		w.press("Tab")
		w.awaits("the last line", "This is the end of the log")
		w.press("Tab")
		w.awaits("!the last line")
	}
	w.press("C-d")
	w.awaits("fleet --resume ")
}
