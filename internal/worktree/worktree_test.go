package worktree_test

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	drafts "github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/internal/worktree"
)

var ctx = context.Background()

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func git(dir string, args ...string) string {
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir = dir
	return strings.TrimSpace(string(must(cmd.Output())))
}

// files maps a path to its content. "->" starts a link's target, and "#!" a program.
type files map[string]string

func (f files) write(dir string) {
	for name, text := range f {
		path := filepath.Join(dir, name)
		check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.RemoveAll(path)))
		if target, ok := strings.CutPrefix(text, "->"); ok {
			check(os.Symlink(target, path))
		} else if strings.HasPrefix(text, "#!") {
			check(os.WriteFile(path, []byte(text), 0o777))
		} else {
			check(os.WriteFile(path, []byte(text), 0o666))
		}
	}
}

func read(dir string) files {
	f := files{}
	check(fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		switch path := filepath.Join(dir, name); {
		case name == ".git" && e.IsDir():
			return fs.SkipDir
		case name == ".git", err != nil, e.IsDir():
		case e.Type()&fs.ModeSymlink != 0:
			f[name] = "->" + must(os.Readlink(path))
		default:
			f[name] = string(must(os.ReadFile(path)))
		}
		return err
	}))
	return f
}

type fixture struct {
	worktree.Repo
	space *workspace.Workspace
}

// repository has these files committed, and git has no identity or settings of the user's.
func repository(t *testing.T, f files) fixture {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	dir := t.TempDir()
	f.write(dir)
	git(dir, "init", "-q", "-b", "main")
	git(dir, "add", "-A")
	git(dir, "commit", "-q", "--allow-empty", "-m", "first")
	return fixture{must(worktree.At(dir)), workspace.New(dir, t.TempDir(), "run")}
}

func (r fixture) snapshot() string { return must(r.space.Snapshot(ctx, "test")) }

// become makes the working tree hold just these files, and returns its snapshot.
func (r fixture) become(f files) string {
	for _, e := range must(os.ReadDir(r.Root)) {
		if e.Name() != ".git" {
			check(os.RemoveAll(filepath.Join(r.Root, e.Name())))
		}
	}
	f.write(r.Root)
	return r.snapshot()
}

func (r fixture) spec(t *testing.T) worktree.Spec {
	return worktree.Spec{Directory: t.TempDir(), Name: "w", Commit: must(r.Resolve(ctx, "HEAD")), Tree: r.snapshot()}
}

func trees() *rapid.Generator[files] {
	return rapid.Custom(func(t *rapid.T) files {
		f := files{}
		for _, top := range []string{"a", "b c", "-\n"} {
			for _, below := range rapid.SampledFrom([][]string{nil, {""}, {"/x"}, {"/x", "/y/z"}, {"/y"}}).Draw(t, "shape") {
				f[top+below] = rapid.SampledFrom([]string{"one\n", "two\r\n", "", "#!\n", "->a", "->/nowhere"}).Draw(t, "content")
			}
		}
		return f
	})
}

func TestLayTurnsAnyTreeIntoAnyOther(t *testing.T) {
	r := repository(t, nil)
	for seed := range 25 {
		before, after := trees().Example(2*seed), trees().Example(2*seed+1)
		to, from := r.become(after), r.become(before)
		check(r.Lay(ctx, from, to))
		if got := read(r.Root); !maps.Equal(got, after) || r.snapshot() != to {
			t.Fatalf("from %q it made %q, want %q", before, got, after)
		}
	}
}

func TestASpareBecomesAnyTree(t *testing.T) {
	r := repository(t, trees().Example(99))
	var spare *worktree.Spare
	for seed := range 12 {
		want, reused := trees().Example(seed), false
		r.become(want)
		s := r.spec(t)
		if s.Hasty, s.Spare = true, spare; spare != nil {
			spare.Snapshot = func(w worktree.Worktree) (string, error) {
				if reused = true; seed == 5 {
					return "", errors.New("one that cannot be read is passed over")
				}
				return workspace.New(w.Root, t.TempDir(), "spare").Snapshot(ctx, "test")
			}
		}
		w := must(r.Create(ctx, s))
		if got := read(w.Root); !maps.Equal(got, want) || reused != (seed > 0) {
			t.Fatalf("it made %q, want %q; from a spare: %v", got, want, reused)
		}
		spare = must(r.Retire(ctx, s.Name, "run"))
	}
}

// A crash leaves some files changed and a draft of the next, and a person may edit before the resume.
func TestMergingAgainFinishesALayThatWasCutShort(t *testing.T) {
	r := repository(t, nil)
	const long = "1\n2\n3\n4\n5\n6\n"
	to := r.become(files{"first": "new\n", "second": "new\n" + long, "moved/here": long + "7\n"})
	from := r.become(files{"first": "old\n", "second": long, "moving": long + "7\n"})
	now := r.become(files{"first": "new\n", "second": long + "mine\n", drafts.DraftOf("moved/here"): "1\n"})
	check(r.FinishLay(ctx, from, to, now))
	now = r.snapshot()
	m := must(r.Merge(ctx, from, now, to))
	check(r.Lay(ctx, now, m.Tree))
	want := files{"first": "new\n", "second": "new\n" + long + "mine\n", "moved/here": long + "7\n"}
	if got := read(r.Root); len(m.Conflicts) > 0 || !maps.Equal(got, want) {
		t.Errorf("got %q with conflicts in %q", got, m.Conflicts)
	}
}

func TestLayLosesNoIgnoredFileAndFollowsNoLink(t *testing.T) {
	for _, ignored := range []files{{"x": "mine"}, {"x/deep": "mine"}, {"dir": "->.git"}} {
		r := repository(t, nil)
		to, from := r.become(files{"a": "new", "x": "new", "dir/file": "new"}), r.become(nil)
		ignored.write(r.Root)
		if _, ok := errors.AsType[*worktree.InTheWayError](r.Lay(ctx, from, to)); !ok || !maps.Equal(read(r.Root), ignored) {
			t.Errorf("with %q in the way, it made %q", ignored, read(r.Root))
		}
	}
}

func TestCreateKeepsTheBytesAndCommitConvertsThem(t *testing.T) {
	r := repository(t, files{".gitattributes": "*.txt text eol=crlf\n", "old.txt": "a\r\n", "gone": "x"})
	files{"new.txt": "b\r\n", ".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n"}.write(r.Root)
	check(os.Remove(filepath.Join(r.Root, "gone")))
	w := must(r.Create(ctx, r.spec(t)))
	if got := read(w.Root); !maps.Equal(got, read(r.Root)) {
		t.Errorf("the worktree has %q", got)
	}
	commit := must(worktree.Commit(ctx, w.Root, "Work"))
	if again := must(worktree.Commit(ctx, w.Root, "Nothing")); again != commit {
		t.Error("it made an empty commit")
	}
	if got := git(r.Root, "diff", "--name-status", "main", w.Branch) + git(r.Root, "cat-file", "-s", w.Branch+":new.txt"); got != "D\tgone\nA\tnew.txt2" {
		t.Errorf("it committed %q", got)
	}
}

func TestCreateLeavesWhatASnapshotDoesNotCover(t *testing.T) {
	r := repository(t, files{"top": "x", "app/a": "old"})
	files{"app/a": "new"}.write(r.Root)
	r.space = workspace.New(filepath.Join(r.Root, "app"), t.TempDir(), "run")
	spec := r.spec(t)
	spec.Covers = "app/"
	if got := read(must(r.Create(ctx, spec)).Root); !maps.Equal(got, read(r.Root)) {
		t.Errorf("the worktree has %q", got)
	}
}

func TestCreateCanBeRepeated(t *testing.T) {
	r := repository(t, files{"a": "old"})
	files{"a": "new"}.write(r.Root)
	spec := r.spec(t)
	dir := filepath.Join(spec.Directory, spec.Name)
	for crash, leave := range map[string]func(){
		"after the branch": func() { git(r.Root, "branch", "fleet/w") },
		"in the checkout": func() {
			git(r.Root, "worktree", "add", "-q", "--no-checkout", "--lock", "--reason", "fleet is making it", "-b", "fleet/w", dir)
			files{"half": ""}.write(dir)
		},
	} {
		leave()
		w := must(r.Create(ctx, spec))
		files{"work": "kept"}.write(w.Root)
		if got := read(must(r.Create(ctx, spec)).Root); !maps.Equal(got, files{"a": "new", "work": "kept"}) {
			t.Errorf("%s: the worktree has %q", crash, got)
		}
		check(r.Remove(ctx, w.Name()))
	}

	files{"theirs": "x"}.write(dir)
	if _, err := r.Create(ctx, spec); err == nil || len(read(dir)) != 1 {
		t.Errorf("over someone's folder it gave %v, and left %q", err, read(dir))
	}
}
