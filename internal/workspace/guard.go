package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The parts of a guard. It exists while its record does.
const (
	guardRecord = "guard"
	guardIgnore = "guard.ignore"
	guardRef    = "guard.before" // the dot keeps it apart from every snapshot's name
)

// guard is "before", and what has been put back since.
type guard struct {
	Tree       string
	Unreadable []string // not in Tree, yet not new
	Reverted   []string
	Patch      string // the store's file that reapplies Reverted
}

// Revert tells what Restore put back. It is zero if nothing was.
type Revert struct {
	Paths   []string // sorted, and relative to the workspace
	Command string   // a shell command that reapplies the changes, from any folder
}

// Guard durably records the present state as "before", in place of any earlier one.
// Given globs, it looks only at what they cover, and Restore must protect no more than those.
func (w *Workspace) Guard(ctx context.Context, only ...string) error {
	return w.use(ctx, "guard", func(s *store) error {
		f, err := focusOn(only, w.before.focus)
		if err != nil {
			return err
		}
		now, err := s.scanWith(ctx, f)
		if err != nil {
			return err
		}
		if err := s.release(); err != nil {
			return err
		}
		if err := errors.Join(s.write(guardIgnore, now.ignore), s.keep(ctx, guardRef, now.tree)); err != nil {
			return err
		}
		w.before = now
		return s.save(guardRecord, guard{Tree: now.tree, Unreadable: now.unreadable})
	})
}

// Restore saves, then puts back, whatever differs from "before" among the files
// that the rules protect, along with anything that stands where one belongs.
// Files that git's rules ignored at the time of Guard don't count.
//
// It returns all that has been put back since Guard, so a repeat after a crash
// gives the whole answer. With no guard it does nothing.
func (w *Workspace) Restore(ctx context.Context, rules Rules) (revert Revert, err error) {
	policy, err := rules.compile()
	if err != nil || !w.guarded() {
		return Revert{}, err
	}
	err = w.use(ctx, "restore protected files in", func(s *store) error {
		var g guard
		if err := s.load(guardRecord, &g); err != nil {
			return unlessAbsent(err)
		}
		if err := s.restore(ctx, &g, w.before, policy); err != nil {
			return err
		}
		for _, name := range g.Reverted {
			revert.Paths = append(revert.Paths, strings.TrimPrefix(name, s.Prefix))
		}
		if g.Patch != "" {
			revert.Command = s.applyCommand(g.Patch)
		}
		return nil
	})
	return revert, err
}

// Release forgets the guard. Saved changes stay.
func (w *Workspace) Release() error {
	if !w.guarded() {
		return nil
	}
	return w.use(context.Background(), "release", (*store).release)
}

func (w *Workspace) guarded() bool {
	_, err := os.Lstat(filepath.Join(w.home(), guardRecord))
	return !errors.Is(err, fs.ErrNotExist)
}

// release leaves the ref for the next guard to replace: to delete one, git locks
// all packed refs, and a kill at that instant would leave the user with the lock.
func (s *store) release() error { return unlessAbsent(os.Remove(s.file(guardRecord))) }

// restore can be killed at any point and run again, because each path is always
// either as the agent left it, and then saved, or as it was before.
// Scanned is the last scan that this process took for a guard, if any.
func (s *store) restore(ctx context.Context, g *guard, scanned state, p policy) error {
	tree, err := s.Repo.git().Line(ctx, "rev-parse", "--quiet", "--verify", s.ref(guardRef))
	if unlessEmpty(err) != nil {
		return err
	}
	if tree != g.Tree {
		return fmt.Errorf("the ref %s was deleted or moved; `git update-ref %[1]s %s` brings it back", s.ref(guardRef), g.Tree)
	}
	if err := s.dropDrafts(g.Reverted); err != nil {
		return err
	}
	if scanned.tree == g.Tree && s.untouched(ctx, scanned, p) {
		return nil
	}
	before, changed, err := s.compare(ctx, g, p)
	if err != nil || len(changed) == 0 {
		return err
	}
	if err := s.saveChanges(ctx, g, before, changed); err != nil {
		return err
	}
	return s.putBack(ctx, before, changed, filepath.Dir(s.file(g.Patch)))
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func sortedKeys(set map[string]bool) []string { return slices.Sorted(maps.Keys(set)) }
