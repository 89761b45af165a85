package ferry

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/files"
)

const maxNamed = 100

// Named returns the ids in a text of objects that were made in this repository itself.
// A step may leave one for a later step, as `git hash-object -w` and `git write-tree` do.
func (r Repo) Named(text string) []string {
	ids := regexp.MustCompile(`\b[0-9a-f]{40}\b`).FindAllString(text, -1)
	ids = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(ids))), func(id string) bool {
		return !files.Exists(filepath.Join(r.GitDir, "objects", id[:2], id[2:]))
	})
	return ids[:min(len(ids), maxNamed)]
}

// Carry returns the same snapshot with a Commit that takes some objects wherever it goes.
func (r Repo) Carry(ctx context.Context, s Snapshot, ids []string) (Snapshot, error) {
	kinds, err := r.Git().ReadingLines(ids).Output(ctx, "cat-file", "--batch-check=%(objecttype)")
	if err != nil {
		return s, err
	}
	var entries []string
	var commits []string
	for i, kind := range strings.Fields(kinds) {
		if mode := map[string]string{"blob": "100644", "tree": "040000"}[kind]; mode != "" {
			entries = append(entries, mode+" "+kind+" "+ids[i]+"\t"+ids[i])
		} else if kind == "commit" {
			commits = append(commits, ids[i])
		}
	}
	var holder Snapshot
	if holder.Tree, err = r.Git().ReadingLines(entries).Line(ctx, "mktree"); err == nil {
		holder.Commit, err = r.commit(ctx, "Hold objects of a run", holder.Tree, commits)
	}
	if err != nil {
		return s, err
	}
	return r.Seal(ctx, s, s, holder)
}
