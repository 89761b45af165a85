package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/fleet/fleet/internal/files"
)

func TestAWorktreeMadeAfterItWasListedIsLeftAlone(t *testing.T) {
	root := files.Physical(t.TempDir())
	commondir := func(name string) string { return filepath.Join(root, ".git", "worktrees", name, "commondir") }
	write := func(name, text string) {
		if err := os.MkdirAll(filepath.Dir(commondir(name)), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(commondir(name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("half", "")
	write("whole", "../..\n")
	w := NewWarden(Site{Dir: root, StateDir: t.TempDir()}, nil)
	w.state.Members = map[string]*member{"a": {Policy: Policy{Reserved: []string{commondir("gone"), commondir("half"), commondir("whole")}}}}
	if err := w.rearmReserved(); err != nil {
		t.Fatal(err)
	}
	write("gone", "../..\n")
	write("half", "../..\n")
	write("whole", "elsewhere\n")
	_, changed, err := w.state.Before.changes(w.state.Places, w.site.unreserved)
	if err != nil || !slices.Equal(changed, []string{commondir("whole")}) {
		t.Errorf("changed: %q, %v", changed, err)
	}
}
