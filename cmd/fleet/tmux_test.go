package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// A tmuxWindow is a shell in a new repository, on a tmux server of its own.
type tmuxWindow struct {
	t           testing.TB
	socket, dir string
	env         []string
}

func openTmux(t testing.TB, columns int, env []string, files map[string]string) *tmuxWindow {
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("tmux is not installed")
	}
	short, err := os.MkdirTemp("", "tmux") // a socket's path has a low limit
	if err != nil {
		t.Fatal(err)
	}
	w := &tmuxWindow{t: t, socket: filepath.Join(short, "socket"), dir: t.TempDir()}
	w.env = slices.Concat(env, cleanEnvironment(t, pathWithoutAgents(t)), []string{"LANG=C.UTF-8", "SHELL=/bin/sh", "PS1=shell> "})
	for name, text := range files {
		writeFile(t, filepath.Join(w.dir, name), text)
	}
	w.run("sh", "-c", "git init -qb main && git add . && git commit -qm start --allow-empty && fleet allow --yes")
	w.tmux("-u", "-f", os.DevNull, "new-session", "-d", "-x", fmt.Sprint(columns), "-y", "40", "sh")
	t.Cleanup(func() {
		_ = exec.Command("tmux", "-S", w.socket, "kill-server").Run() // it may have ended
		_ = os.RemoveAll(short)
	})
	return w
}

func (w *tmuxWindow) run(argv ...string) string {
	w.t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = w.dir, w.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%q: %v\n%s", argv, err, out)
	}
	return string(out)
}

func (w *tmuxWindow) tmux(args ...string) string {
	w.t.Helper()
	return w.run(append([]string{"tmux", "-S", w.socket}, args...)...)
}

// press takes tmux's names of keys, and text to type.
func (w *tmuxWindow) press(keys ...string) {
	w.t.Helper()
	w.tmux(append([]string{"send-keys", "--"}, keys...)...)
}

// awaits waits for a screen that holds each text, or with a leading "!" does not.
func (w *tmuxWindow) awaits(texts ...string) {
	w.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(30 * time.Millisecond) {
		screen := w.tmux("capture-pane", "-p")
		i := slices.IndexFunc(texts, func(text string) bool {
			text, absent := strings.CutPrefix(text, "!")
			return strings.Contains(screen, text) == absent
		})
		if i < 0 {
			return
		} else if time.Now().After(deadline) {
			w.t.Fatalf("still waiting for %q:\n%s", texts[i], screen)
		}
	}
}
