package worktree

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/fleet/fleet/internal/git"
)

// A Merge is the result of merging two trees.
type Merge = git.Merge

// CanMerge says why git cannot merge trees here, if it cannot.
func (r Repo) CanMerge(ctx context.Context) error {
	if err := r.run(ctx, "merge-tree", "--write-tree", "HEAD", "HEAD"); err != nil {
		return fmt.Errorf("merging needs git 2.38 or later: %w", err)
	}
	return nil
}

// Merge joins the changes that two trees made to base. It touches no file, index or ref.
func (r Repo) Merge(ctx context.Context, base, ours, theirs string) (Merge, error) {
	return r.git().Merge(ctx, base, ours, theirs)
}

// Unresolved returns the conflicts that stand in a working tree on which m was
// laid, and whose snapshot is now: files that still hold its markers, and
// those that are as m left them and were not accepted so.
func (r Repo) Unresolved(ctx context.Context, m Merge, now string, accepted func(name string) bool) ([]string, error) {
	changed, err := r.changed(ctx, m.Tree, now)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(r.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return slices.DeleteFunc(slices.Clone(m.Conflicts), func(name string) bool {
		var text []byte
		if info, err := root.Lstat(name); err == nil && info.Mode().IsRegular() {
			text, _ = root.ReadFile(name) // one that cannot be read is in no snapshot
		}
		marked := bytes.Contains(text, []byte("< "+m.Labels[0])) || bytes.Contains(text, []byte("> "+m.Labels[1]))
		return !marked && (changed[name] || accepted(name))
	}), nil
}

// Track has git count the untracked files as the repository's, with no content
// staged. A snapshot then holds them even if they come to be ignored, and so
// a merge does not take them for deleted.
func (r Repo) Track(ctx context.Context) error {
	return r.run(ctx, "add", "--intent-to-add", "--ignore-removal", ".")
}
