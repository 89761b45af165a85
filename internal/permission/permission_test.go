//go:build unix

package permission

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// workspace returns a link to a folder that is full of links.
func workspace(t *testing.T) string {
	top := t.TempDir()
	var err error
	for _, dir := range []string{"outside/deep", "real/src/deep", "real/.git", "real/.plans", "real/defs"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(top, dir), 0o700))
	}
	for name, target := range map[string]string{
		"ws": "real", "real/out": "../outside/deep", "real/dangling": top + "/outside/new", "real/in": "src/deep",
		"real/loop": "loop", "real/git": ".git", "real/.plans/src": "../src", "real/.fleet": "defs",
	} {
		err = errors.Join(err, os.Symlink(target, filepath.Join(top, name)))
	}
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(top, "ws")
}

func TestDecide(t *testing.T) {
	ws := workspace(t)
	for _, c := range []struct {
		agentType       string
		kind            Kind
		allowed, denied string
	}{
		{"coder", Write, "a.go new/dir/a in/a src/../a .gitignore .github/x .fleet/notes/a " + ws + "/a",
			"../a ../ws2/a /a out/a out/../a dangling in/../../a new/../out/a loop .git .git/config .GIT/config git/config " +
				"sub/.git/hooks/x .fleet/gates/a defs/gates/a sub/.fleet/a .fleet/notes/../a .fleet/notes2 a\x00b"},
		{"researcher", Write, ".plans/a .plans/b/c", "a .plans2/a .plans/../a .plans/src/a src/.plans/a"},
		{"tester", Write, "", "a.go"},
		{"reviewer", Write, "", "a.go"},
		{"reviewer", Read, ". src in/a .git/HEAD " + ws, ".. / out out/../a dangling"},
		{"tester", Read, ".. out", ""},
		{"tester", Shell, "-", ""},
		{"researcher", Shell, "", "-"},
		{"coder", Spawn, "-", ""},
		{"tester", Spawn, "", "-"},
		{"coder", Unknown, "", "-"},
	} {
		p, _ := For(c.agentType)
		for paths, allowed := range map[string]bool{c.allowed: true, c.denied: false} {
			for path := range strings.FieldsSeq(paths) {
				if err := p.Decide(ws, Call{c.kind, path}); (err == nil) != allowed {
					t.Errorf("%s, kind %d, %q: %v", c.agentType, c.kind, path, err)
				}
			}
		}
	}
}

func TestResearcherWritesNotes(t *testing.T) {
	p, _ := For("researcher")
	if err := p.Decide(t.TempDir(), Call{Write, ".fleet/notes/a.md"}); err != nil || !p.Writes() {
		t.Errorf("got %v, Writes %v", err, p.Writes())
	}
}

func TestFullTrustStopsAtGitAndDefinitions(t *testing.T) {
	ws := workspace(t)
	p, _ := Policy{Escalation: true}.Profile("explorer", Overrides{FullTrust: new(true)})
	for path, allowed := range map[string]bool{"a": true, "../a": true, "out/a": true, ".git/config": false, "defs/a": false, "../.fleet/config.json": false} {
		if err := p.Decide(ws, Call{Write, path}); (err == nil) != allowed {
			t.Errorf("%q: %v", path, err)
		}
	}
	if p.Decide(ws, Call{Kind: Unknown}) == nil {
		t.Error("an unknown call was approved")
	}
}
