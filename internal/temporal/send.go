package temporal

import (
	"context"
	"fmt"
	"strings"

	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/temporal/ferry"
	"github.com/fleet/fleet/internal/workspace"
)

// maxNamed is how many files, and how many commits, a refusal names.
const maxNamed = 20

// send puts the checkout on the remote. What is not there yet goes only if the person says so.
func (c *course) send(ctx context.Context, w runs.Watcher) (s ferry.Snapshot, err error) {
	here, err := c.project()
	if err != nil {
		return s, err
	}
	repo := c.spec.Ferry(here.GitDir)
	s.Head, s.Branch = c.spec.Base, c.spec.Branch
	if s.Tree, err = c.snapshot(ctx, here, "start"); err != nil {
		return s, err
	}
	history, err := repo.History(ctx, s.Head)
	if err == nil && !c.Settings.SendUnpushed {
		err = c.refuseUnpushed(ctx, repo, s, history.Unpushed)
	}
	if err != nil {
		c.letGo(ctx)
		return s, err
	} else if c.Settings.SendUnpushed {
		w.Note(fmt.Sprintf("sending the checkout, with any uncommitted files and unpushed commits, encrypted to %s under %s", c.Settings.Remote, ferry.RefsOf(c.spec.Run)))
	}
	if s, err = repo.Seal(ctx, s, history.Pushed...); err == nil {
		err = repo.Push(ctx, s)
	}
	if err != nil {
		return s, err
	}
	return s, durable.WriteFile(c.deliveredFile(), []byte(s.Tree))
}

func (c *course) refuseUnpushed(ctx context.Context, repo ferry.Repo, s ferry.Snapshot, commits []string) error {
	changes, err := repo.Git().Changes(ctx, s.Head, s.Tree)
	if err != nil || len(changes)+len(commits) == 0 {
		return err
	}
	var files []string
	for _, change := range changes {
		files = append(files, change.Name)
	}
	return runs.Usage(fmt.Errorf("a run on Temporal would send this to the workers, and %s does not have it:\n%s%s"+
		"commit and push it, or set it aside; or send it with --send-unpushed", c.Settings.Remote, named("uncommitted", files), named("unpushed", commits)))
}

func named(kind string, names []string) string {
	var lines strings.Builder
	for _, name := range names[:min(len(names), maxNamed)] {
		fmt.Fprintf(&lines, "  %s: %q\n", kind, name)
	}
	if len(names) > maxNamed {
		fmt.Fprintf(&lines, "  %s: %d more\n", kind, len(names)-maxNamed)
	}
	return lines.String()
}

// takeBack removes what was sent for a run that a worker has refused.
func (c *course) takeBack(ctx context.Context) error {
	here, err := c.project()
	if err != nil {
		return err
	}
	c.letGo(ctx)
	return c.Clear(ctx, c.spec, c.spec.Ferry(here.GitDir))
}

// letGo removes the run's refs from this repository, where they only take room once it has nothing more to bring.
func (c *course) letGo(ctx context.Context) {
	if here, err := c.project(); err == nil {
		_ = workspace.DropRefs(ctx, here.GitDir, []string{c.spec.Run})
	}
}
