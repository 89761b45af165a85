package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/fleet/fleet/internal/git"
)

// A repository is one that a scan has entered, with its rules for what to ignore.
type repository struct {
	Checkout
	*tracked
	excludes excludes
	base     string            // from the store's root to this one: "" or a path that ends in "/"
	general  ignoreRules       // the user's, and the repository's info/exclude
	files    map[string]string // the text of each ignore file, by its folder from base
	absent   []string          // the folders whose ignore file git reads from the index
}

// enter starts a new repository at a submodule, or at one that is nested and holds nothing of the outer's.
func (w *walk) enter(ctx context.Context, v *visit, dir string) (err error) {
	if len(v.path) <= len(w.Prefix) || len(v.seen.children()) > 0 {
		return nil
	}
	var inner Checkout
	if slices.Contains(v.contents.listed, ".git") {
		inner = checkoutAt(dir)
	}
	if inner.Root == "" && v.seen != nil && v.seen.mode == git.ModeSubmodule {
		inner = w.unversioned(dir)
	}
	if inner.Root != "" {
		if v.repo, err = w.open(ctx, inner, v.path, false); err == nil {
			v.seen = v.repo.top
		}
	}
	return err
}

func (w *walk) open(ctx context.Context, c Checkout, base string, seeding bool) (*repository, error) {
	r := &repository{Checkout: c, base: base, files: map[string]string{}}
	var last repository
	if known := w.last.repos[base]; known != nil && known.Checkout == c {
		last = *known
	}
	var group errgroup.Group
	group.Go(func() error { return r.readGeneralRules(ctx, last.excludes) })
	group.Go(func() (err error) { r.tracked, err = w.track(ctx, c, last.tracked, seeding); return err })
	return r, group.Wait()
}

func (v *visit) readRules(folder *os.File, dir string) {
	if file, _ := stampOf(folder, dir, ignoreFile); file.mode == git.ModeFile || file.mode == git.ModeExecutable {
		text, _ := os.ReadFile(filepath.Join(dir, ignoreFile)) // git, too, passes over what it cannot read
		v.rules = new(string(text))
	}
}

// note keeps a folder's repository and its rules.
func (w *walk) note(ctx context.Context, v *visit) {
	r, folder := v.repo, v.path[len(v.repo.base):]
	if w.repos[r.base] = r; v.rules != nil {
		r.files[folder] = *v.rules
	} else if id := r.sparse[folder+ignoreFile]; id != "" {
		r.files[folder], _ = r.git().Output(ctx, "cat-file", "blob", id)
		r.absent = append(r.absent, folder)
	}
}
