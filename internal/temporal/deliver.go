package temporal

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/git"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/temporal/ferry"
	"github.com/fleet/fleet/internal/temporal/flow"
	"github.com/fleet/fleet/internal/workspace"
	"github.com/fleet/fleet/internal/worktree"
)

// deliveredFile holds the run's tree as the checkout last had it. Only the home that started the run has one.
func (c *course) deliveredFile() string { return filepath.Join(c.stored.Dir(), "delivered") }

func (c *course) snapshot(ctx context.Context, here project, name string) (string, error) {
	return workspace.New(here.Root, filepath.Join(c.stored.Dir(), "checkout"), c.spec.Run).Snapshot(ctx, name)
}

// deliver brings a stopped run's changes here. Those that cannot be merged
// into the checkout that it began from get a worktree, once it has ended.
func (c *course) deliver(ctx context.Context, w runs.Watcher) (err error) {
	defer func() {
		if err == nil && c.run.Ended() {
			c.letGo(ctx)
		}
	}()
	own := c.heads[""]
	own.Space.Base = c.start.Head
	unchanged := own.Tree == c.start.Tree && own.Head == c.start.Head
	if delivered, err := os.ReadFile(c.deliveredFile()); len(c.heads) == 0 || len(c.heads) == 1 && unchanged && (err != nil || string(delivered) == own.Tree) {
		return nil
	}
	here, err := c.project()
	if err != nil || here.address != c.spec.Repository {
		w.Note(fmt.Sprintf("fleet resume %s, in a clone of %s, brings its changes there", c.spec.Run, c.spec.Repository))
		return nil
	}
	return c.run.WithCheckout(ctx, w, func() error {
		mine := files.Exists(c.deliveredFile()) && c.host.Workspace() == c.spec.Workspace
		var obstacle error
		if mine {
			obstacle = c.merge(ctx, here, own.Snapshot, w)
		}
		if c.run.Ended() {
			heads := maps.Clone(c.heads)
			if heads[""] = own; unchanged || mine && obstacle == nil && own.Head == c.start.Head {
				delete(heads, "")
			}
			for _, branch := range slices.Sorted(maps.Keys(heads)) {
				if err := c.setApart(ctx, here, heads[branch], w); err != nil {
					return err
				}
			}
		}
		if obstacle != nil && c.run.Ended() {
			return fmt.Errorf("run %s %s, but its changes are not in this checkout: %w; fleet resume %[1]s tries again", c.spec.Run, c.stored.Status, obstacle)
		} else if obstacle != nil {
			w.Note(fmt.Sprint("its changes so far are not in this checkout: ", obstacle))
		}
		return nil
	})
}

// merge lays what the run has changed since the last delivery on the checkout: all of it, or none.
func (c *course) merge(ctx context.Context, here project, head ferry.Snapshot, w runs.Watcher) error {
	delivered, err := os.ReadFile(c.deliveredFile())
	if err != nil || string(delivered) == head.Tree {
		return err
	}
	if branch, _, err := here.Head(); err != nil {
		return err
	} else if branch != c.spec.Branch {
		return fmt.Errorf("it is no longer on the branch %q", c.spec.Branch)
	}
	if err := c.spec.Ferry(here.GitDir).Fetch(ctx, head); err != nil {
		return err
	}
	now, err := c.snapshot(ctx, here, "before")
	if err != nil {
		return err
	}
	merged, err := here.Merge(ctx, string(delivered), now, head.Tree)
	if err != nil {
		return err
	} else if len(merged.Conflicts) > 0 {
		return fmt.Errorf("they conflict with yours in %.500s", strings.Join(merged.Conflicts, ", "))
	}
	if err := here.Lay(context.WithoutCancel(ctx), now, merged.Tree); err != nil {
		return err
	}
	w.Note("its changes are now in " + here.Root)
	return durable.WriteFile(c.deliveredFile(), []byte(head.Tree))
}

// setApart makes a worktree of a Space's last snapshot, once, unless nothing was done in it.
func (c *course) setApart(ctx context.Context, here project, h flow.Head, w runs.Watcher) error {
	name := strings.TrimPrefix(h.Space.Branch, "fleet/")
	if name == "" {
		name = worktree.Name(c.spec.Workflow, c.spec.Run, "") + "-result"
	}
	given := filepath.Join(c.stored.Dir(), "given", filepath.Base(name))
	if files.Exists(given) || h.Tree == h.Space.Tree && h.Head == h.Space.Base {
		return nil
	}
	spec := worktree.Spec{Name: filepath.Base(name), Commit: h.Space.Base, Tree: h.Tree, Owner: worktree.Owner{Run: c.spec.Run, Stage: h.Stage}}
	err := c.spec.Ferry(here.GitDir).Fetch(ctx, h.Snapshot)
	if err == nil {
		spec.Directory, err = here.Directory(c.host.Config.Worktrees.Directory)
	}
	if err != nil {
		return err
	}
	made, err := here.Create(ctx, spec)
	if err == nil {
		err = git.Command{Dir: made.Root, Inherited: os.Environ()}.Run(ctx, "reset", "--quiet", h.Head, "--")
	}
	if err != nil {
		return err
	} else if h.Space.Branch == "" {
		w.Note("its files and commits are in the worktree " + made.Root)
	}
	return durable.WriteFile(given, nil)
}
