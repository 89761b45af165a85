package workspace

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// TestMain shuts out the machine's git settings, and gives git no identity.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && !strings.HasPrefix(os.Args[1], "-") { // a process for a test to kill
		var err error
		if w := New(os.Args[2], os.Args[3], "r1"); os.Args[1] == "guard" {
			err = w.Guard(context.Background())
		} else if os.Args[1] == "restore" {
			_, err = w.Restore(context.Background(), everything)
		} else {
			err = turnAboutToKill(w, os.Args[1])
		}
		if err != nil {
			panic(err)
		}
		return
	}
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	path := os.Getenv("PATH")
	os.Clearenv()
	for key, value := range map[string]string{"PATH": path, "HOME": home, "GIT_CONFIG_NOSYSTEM": "1"} {
		if err := os.Setenv(key, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

var everything = Rules{Protect: []string{"**"}}

// failer is what testing.TB and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// project is a folder to work in, with a state folder beside it.
type project struct {
	t           failer
	root, state string
	kept        *Workspace // what open returns, if it is set
}

func newProject(t failer, parent string) project {
	t.Helper()
	parent, err := physical(parent)
	must(t, err)
	p := project{t: t, root: filepath.Join(parent, "it's here"), state: filepath.Join(parent, "state $x")}
	must(t, os.Mkdir(p.root, 0o755))
	return p
}

// sample is a small repository with one commit.
func sample(t *testing.T) project {
	t.Helper()
	p := newProject(t, t.TempDir())
	p.sh(`git init -q -b main; mkdir pkg; echo code > main.go; echo one > a_test.go; echo two > pkg/b_test.go
		echo build/ > .gitignore; touch -t 202001010000 a_test.go; git add .; git commit -qm first`)
	return p
}

// open returns a new Workspace each time, as a new process would have, unless one is kept.
func (p project) open() *Workspace { return cmp.Or(p.kept, New(p.root, p.state, "r1")) }

func (p project) sh(script string) string {
	p.t.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir = p.root
	cmd.Env = append(os.Environ(), "GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com",
		"GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com", "GIT_OPTIONAL_LOCKS=0")
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (p project) restore(rules Rules) Revert {
	p.t.Helper()
	revert, err := p.open().Restore(context.Background(), rules)
	must(p.t, err)
	return revert
}

func (p project) snapshot() string {
	p.t.Helper()
	tree, err := p.open().Snapshot(context.Background(), "now")
	must(p.t, err)
	return tree
}

// files describes every file and link outside .git, without git's help.
func (p project) files() map[string]string {
	p.t.Helper()
	files := map[string]string{}
	must(p.t, filepath.WalkDir(p.root, func(file string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := e.Info()
		name := strings.TrimPrefix(file, p.root+"/")
		switch {
		case err != nil:
		case e.Name() == ".git" && e.IsDir():
			return fs.SkipDir
		case e.Type() == fs.ModeSymlink:
			files[name], err = os.Readlink(file)
			files[name] = "link " + files[name]
		case e.Type().IsRegular() && e.Name() != ".git":
			var data []byte
			data, err = os.ReadFile(file)
			files[name] = (info.Mode() & 0o100).String() + string(data)
		}
		return err
	}))
	return files
}

// gitState is what belongs to the user in a repository.
func (p project) gitState() string {
	p.t.Helper()
	return p.sh(`git rev-parse 2>/dev/null || exit 0
		for f in index HEAD config info/exclude; do cksum "$(git rev-parse --git-path $f)" || true; done
		git for-each-ref | grep -v refs/fleet/ || true; git stash list`)
}

// roundTrip guards, lets act change the files, and checks that Restore puts back
// exactly the paths that want returns, and that its command reapplies them.
func (p project) roundTrip(rules Rules, act func(), want func(before, after map[string]string) []string) {
	p.t.Helper()
	before, user, elsewhere := p.files(), p.gitState(), p
	p.kept = p.open()
	time.Sleep(tick) // so that stamps are trusted
	p.snapshot()
	must(p.t, p.open().Guard(context.Background(), rules.Protect...))
	same(p.t, "git state after Guard", p.gitState(), user)
	act()
	after, user := p.files(), p.gitState()
	paths := want(before, after)
	if len(paths) == 0 { // a process that took no scan must agree
		same(p.t, "command", elsewhere.restore(rules).Command, "")
	}
	revert := p.restore(rules)
	if !slices.Equal(revert.Paths, paths) {
		p.t.Fatalf("put back %q, want %q", revert.Paths, paths)
	}
	same(p.t, "git state after Restore", p.gitState(), user)
	expected := maps.Clone(after)
	for _, name := range paths {
		delete(expected, name)
		if content, ok := before[name]; ok {
			expected[name] = content
		}
	}
	p.wantFiles("after Restore", expected)
	if len(paths) > 0 {
		p.sh("cd /; " + revert.Command)
		p.wantFiles("after reapplying", after)
	}
}

func (p project) wantFiles(when string, want map[string]string) {
	p.t.Helper()
	if got := p.files(); !maps.Equal(got, want) {
		p.t.Fatalf("files %s:\n got %q\nwant %q", when, got, want)
	}
}

func same(t failer, what, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func wantError(t failer, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got error %v, want one with %q", err, part)
	}
}
