// Package worktree makes git worktrees, commits and merges what is done in
// them, and removes those that hold no work.
//
// Trees here are snapshots, as package workspace takes them: the bytes on disk.
// Only Commit applies git's conversions. No hook ever runs.
package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleet/fleet/internal/git"
	"github.com/fleet/fleet/internal/workspace"
)

// A Repo is one working tree of a repository.
type Repo struct {
	workspace.Checkout
	// Prefix leads from Root to the folder that was asked for: "" or a path that ends in "/".
	Prefix string
	// Timeout limits each git command, unless it is 0.
	Timeout time.Duration
	// Tag marks git's processes for proc.Sweep.
	Tag string
}

// At returns the working tree that holds dir. It starts no process.
func At(dir string) (Repo, error) {
	c := workspace.Find(dir)
	if c.Root == "" {
		return Repo{}, fmt.Errorf("%s is not in a git repository", dir)
	}
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil || dir == c.Root {
		return Repo{Checkout: c}, err
	}
	rel, err := filepath.Rel(c.Root, dir)
	return Repo{Checkout: c, Prefix: filepath.ToSlash(rel) + "/"}, err
}

// In returns the working tree whose top is root, with r's prefix and settings.
func (r Repo) In(root string) (Repo, error) {
	if r.Checkout = workspace.Find(root); r.Root != root {
		return Repo{}, fmt.Errorf("the worktree %s is gone", root)
	}
	return r, nil
}

// Dir returns the folder that Prefix leads to.
func (r Repo) Dir() string { return filepath.Join(r.Root, r.Prefix) }

// TopOf returns the top of the working tree in which dir has the place that Dir has in r.
func (r Repo) TopOf(dir string) string {
	return filepath.Join(dir, strings.Repeat("../", strings.Count(r.Prefix, "/")))
}

// Usable says why no worktree can stand in for r's folder, if none can.
func (r Repo) Usable(ctx context.Context) error {
	if _, commit, err := r.Head(); err != nil {
		return err
	} else if commit == "" {
		return fmt.Errorf("the repository at %s has no commit yet", r.Root)
	}
	if r.Prefix != "" && r.run(ctx, "check-ignore", "--quiet", "--no-index", "./"+strings.TrimSuffix(r.Prefix, "/")) == nil {
		return fmt.Errorf("the repository at %s ignores %s", r.Root, r.Prefix)
	}
	return nil
}

// Resolve returns the commit that a branch, a tag or any other revision names.
func (r Repo) Resolve(ctx context.Context, revision string) (commit string, err error) {
	if revision == "HEAD" {
		if _, commit, err = r.Head(); commit != "" || err != nil {
			return commit, err
		}
	}
	commit, err = r.line(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	if git.SaidNo(err) {
		err = fmt.Errorf("%q names no commit of the repository at %s", revision, r.Root)
	}
	return commit, err
}

// Directory returns the folder for worktrees that a setting names, which may be
// relative to Root, and keeps it out of `git status`. It does not make the folder.
func (r Repo) Directory(setting string) (string, error) {
	dir := filepath.Clean(setting)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(r.Root, dir)
	}
	rel, err := filepath.Rel(r.Root, dir)
	switch {
	case rel == ".":
		return "", errors.New("worktrees.directory cannot be the top of the checkout")
	case err != nil || !filepath.IsLocal(rel):
		return dir, nil
	}
	return dir, r.exclude(filepath.ToSlash(rel))
}

// exclude has git ignore a path in every working tree, and changes no tracked file.
func (r Repo) exclude(path string) error {
	rule := "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `).Replace(path) + "\n"
	file := filepath.Join(r.CommonDir, "info", "exclude")
	rules, err := os.ReadFile(file)
	if strings.Contains("\n"+string(rules), "\n"+rule) || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(rules) > 0 && rules[len(rules)-1] != '\n' {
		rule = "\n" + rule
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(rule)
	return errors.Join(err, f.Close())
}

// exclusively runs work that adds or removes a worktree. Git fails on meeting one that is half there.
func (r Repo) exclusively(ctx context.Context, work func() error) error {
	lock := flock.New(filepath.Join(r.CommonDir, "fleet-worktrees"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	return work()
}
