package workspace

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestFindAndHead(t *testing.T) {
	p := sample(t)
	commit := strings.TrimSpace(p.sh("git rev-parse HEAD"))
	p.sh("git tag main; git worktree add -q --detach ../linked; git init -q -b a/b ../fresh; ln -s \"$PWD/pkg\" ../link; mkdir pkg/.git")
	parent, gitDir := filepath.Dir(p.root), filepath.Join(p.root, ".git")
	for dir, want := range map[string]struct {
		checkout       Checkout
		branch, commit string
	}{
		parent:                 {},
		p.root + "/pkg":        {Checkout{p.root, gitDir, gitDir}, "main", commit},
		parent + "/link":       {Checkout{p.root, gitDir, gitDir}, "main", commit},
		parent + "/linked/pkg": {Checkout{parent + "/linked", gitDir + "/worktrees/linked", gitDir}, "", commit},
		parent + "/fresh":      {Checkout{parent + "/fresh", parent + "/fresh/.git", parent + "/fresh/.git"}, "a/b", ""},
	} {
		checkout := Find(dir)
		branch, commit, err := checkout.Head()
		if err != nil || checkout != want.checkout || branch != want.branch || commit != want.commit {
			t.Errorf("%s: got %v %q %q %v, want %v", dir, checkout, branch, commit, err, want)
		}
	}
}

func TestSnapshot(t *testing.T) {
	p := sample(t)
	p.state = filepath.Join(p.root, "runs", "r1")
	p.sh(`printf '#!/bin/sh\ntouch "$0.ran"' > .git/hooks/reference-transaction; chmod +x .git/hooks/*
		git config core.fsmonitor .git/hooks/reference-transaction; git config core.logAllRefUpdates always`)
	clean := p.snapshot()
	p.sh("test ! -e .git/hooks/reference-transaction.ran; git config --unset core.fsmonitor; test -z \"$(git status --porcelain)\"")
	same(t, "a clean tree", p.sh("git rev-parse HEAD^{tree} refs/fleet/r1/now"), clean+"\n"+clean+"\n")

	p.sh("mkdir build cache; touch build/x new; echo '*' > cache/.gitignore; rm a_test.go; touch .git/refs/fleet/r1/now.lock")
	same(t, "files", p.sh("git ls-tree -r --name-only "+p.snapshot()), ".gitignore\nmain.go\nnew\npkg/b_test.go\n")
	p.sh("git checkout -q .; echo new >> .git/info/exclude")
	same(t, "the tree as it was", p.snapshot(), clean)

	_, err := p.open().Snapshot(t.Context(), "../x")
	wantError(t, err, "snapshot name")
}

func TestSnapshotIgnoresGitVariables(t *testing.T) {
	p := sample(t)
	want := strings.TrimSpace(p.sh("git rev-parse HEAD^{tree}"))
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"} {
		t.Setenv(name, t.TempDir())
	}
	same(t, "tree", p.snapshot(), want)
}

func TestSnapshotOfNothing(t *testing.T) {
	p := newProject(t, t.TempDir())
	p.roundTrip(everything, func() { p.sh("touch x") }, differing)
}

func TestSnapshotsAtOnce(t *testing.T) {
	p := sample(t)
	shared := p.open()
	var trees [4]string
	var errs [4]error
	var wg sync.WaitGroup
	for i, w := range []*Workspace{shared, shared, p.open(), p.open()} {
		wg.Go(func() { trees[i], errs[i] = w.Snapshot(t.Context(), "now") })
	}
	wg.Wait()
	must(t, errors.Join(errs[:]...))
	same(t, "trees", strings.Join(trees[:], ""), strings.Repeat(p.snapshot(), 4))

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := shared.Snapshot(ctx, "now"); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want a cancel", err)
	}
}

func TestDiff(t *testing.T) {
	p := sample(t)
	p.sh("echo '* -diff' > .gitattributes; git config diff.external false")
	p.root = filepath.Join(p.root, "pkg")
	start := p.snapshot()
	p.sh("echo three > b_test.go; echo new > é; echo outside > ../main.go")
	for range 2 { // the second time, the objects of the first have been pruned
		patch, err := p.open().Diff(t.Context(), start)
		must(t, err)
		if !strings.Contains(patch, "+++ b/b_test.go\n@@ -1 +1 @@\n-two\n+three\n") || !strings.Contains(patch, "+++ b/é\n") || strings.Contains(patch, "outside") {
			t.Fatalf("patch:\n%s", patch)
		}
		p.sh("git gc -q --prune=now")
	}
	_, err := p.open().Diff(t.Context(), "--output=x")
	wantError(t, err, "--output=x")
}

func TestSeedKeepsOnlyExactEntries(t *testing.T) {
	p := sample(t)
	time.Sleep(tick) // the index must be newer than the files
	p.sh("echo 'main.go filter=x' > .gitattributes; git update-index --assume-unchanged pkg/b_test.go")
	must(t, p.open().use(t.Context(), "seed", func(s *store) error {
		index, err := s.track(t.Context(), s.Repo, nil, true)
		must(t, err)
		unfit, err := s.vet(t.Context(), index.seeds)
		for name, want := range map[*node]bool{index.top.child("a_test.go"): true, index.top.child("main.go"): false, index.top.child("pkg").child("b_test.go"): false} {
			if seeded := name.changed > 0 && !slices.Contains(unfit, name); seeded != want {
				t.Errorf("%s: seeded is %t", name.name, seeded)
			}
		}
		return err
	}))
}

func TestGlobs(t *testing.T) {
	for glob, want := range map[string]string{
		"*.go": "a.go t/b.go t/u/c.go", "/*.go": "a.go", "./a.go": "a.go", "t/*.go": "t/b.go", "**/u/*": "t/u/c.go",
		"u": "t/u/c.go u", "u/": "t/u/c.go", "t/**": "t/b.go t/u/c.go", "{a,b}.go": "a.go t/b.go", ".": "a.go t/b.go t/u/c.go u",
	} {
		p, err := Rules{Protect: []string{glob}}.compile()
		must(t, err)
		var got []string
		for name := range strings.FieldsSeq("a.go t/b.go t/u/c.go u") {
			if p.forbids(name, false) {
				got = append(got, name)
			}
		}
		same(t, glob, strings.Join(got, " "), want)
	}
	for glob, want := range map[string]string{"!a": "mayEdit", "../a": "inside the workspace", "[a": "unfinished", "": "empty"} {
		_, err := Rules{MayAdd: []string{glob}}.compile()
		wantError(t, err, want)
	}
}
