package workspace

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// modeNone, in an index update, removes a name.
const modeNone = "000000"

// A Span is the change from one snapshot to another.
type Span struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (s Span) reverse() Span { return Span{s.To, s.From} }

// A delta is one name on both sides of a Span. A side that lacks it has modeNone.
type delta struct{ from, to entry }

// trees works on snapshots alone, so it serves after a worktree has been removed.
func (s *store) trees() git {
	g := s.raw.with("GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=merge.directoryRenames", "GIT_CONFIG_VALUE_0=false",
		"GIT_AUTHOR_NAME=fleet", "GIT_AUTHOR_EMAIL=fleet@localhost", "GIT_COMMITTER_NAME=fleet", "GIT_COMMITTER_EMAIL=fleet@localhost")
	g.root = s.scratch
	return g
}

// deltas lists what a span changes, sorted by name.
func (s *store) deltas(ctx context.Context, span Span) (list []delta, err error) {
	items, err := s.trees().items(ctx, "diff-tree", "-r", "-z", "--no-renames", "--end-of-options", span.From, span.To, "--")
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(items, 2) {
		f, name := strings.Fields(pair[0][1:]), pair[1]
		list = append(list, delta{entry{mode: f[0], id: f[2], name: name}, entry{mode: f[1], id: f[3], name: name}})
	}
	return list, nil
}

// indexOf returns a scratch index that holds a tree.
func (s *store) indexOf(ctx context.Context, tree string) (git, error) {
	index := s.trees().withIndex(filepath.Join(s.scratch, "tree"))
	return index, index.run(ctx, "read-tree", "--end-of-options", tree)
}

// amend returns a tree with entries put in or, for modeNone, taken out.
func (s *store) amend(ctx context.Context, tree string, entries []entry) (string, error) {
	if len(entries) == 0 {
		return tree, nil
	}
	index, err := s.indexOf(ctx, tree)
	if err == nil {
		err = index.put(ctx, entries)
	}
	if err != nil {
		return "", err
	}
	return index.line(ctx, "write-tree")
}

// replay makes a span's change to a tree, line by line and across renames, and names the paths where it cannot.
func (s *store) replay(ctx context.Context, span Span, onto string) (tree string, conflicts []string, err error) {
	switch {
	case onto == span.From:
		return span.To, nil, nil
	case onto == span.To, span.From == span.To:
		return onto, nil, nil
	}
	g, commits := s.trees(), []string(nil)
	for _, side := range []string{span.From, onto, span.To} {
		args := []string{"commit-tree", "-m", "fleet", side}
		if commits != nil {
			args = append(args, "-p", commits[0])
		}
		commit, err := g.line(ctx, args...)
		if err != nil {
			return "", nil, err
		}
		commits = append(commits, commit)
	}
	items, err := g.items(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", commits[1], commits[2])
	if len(items) == 0 {
		return "", nil, fmt.Errorf("cannot merge, which takes git 2.38 or later: %w", err)
	}
	for _, name := range items[1:] { // git moves a file aside for a folder, under the name of its commit
		conflicts = append(conflicts, strings.TrimSuffix(strings.TrimSuffix(name, "~"+commits[1]), "~"+commits[2]))
	}
	return items[0], slices.Compact(conflicts), unlessEmpty(err)
}

// counted returns a span without the files that are excepted, or that git ignored
// as it began. Those only seem new: they may have been there all along.
func (s *store) counted(ctx context.Context, span Span, except []string) (Span, error) {
	deltas, err := s.deltas(ctx, span)
	if err != nil {
		return span, err
	}
	var added []string
	for _, d := range deltas {
		if d.from.mode == modeNone {
			added = append(added, d.to.name)
		}
	}
	ignored, err := s.ignoredIn(ctx, span.From, added)
	if err != nil {
		return span, err
	}
	var unchanged []entry
	for _, d := range deltas {
		if _, found := slices.BinarySearch(ignored, d.to.name); found || slices.Contains(except, filepath.Join(s.Repo.Root, d.to.name)) {
			unchanged = append(unchanged, d.from)
		}
	}
	span.To, err = s.amend(ctx, span.To, unchanged)
	return span, err
}

// ignoredIn returns those of the names that a tree's own ignore files, and the repository's, match.
func (s *store) ignoredIn(ctx context.Context, tree string, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	index, err := s.indexOf(ctx, tree)
	if err != nil {
		return nil, err
	}
	files, err := index.items(ctx, "ls-files", "-z")
	if err != nil {
		return nil, err
	}
	if index.root, err = os.MkdirTemp(s.scratch, ""); err != nil {
		return nil, err
	}
	rules := slices.DeleteFunc(files, func(name string) bool { return path.Base(name) != ignoreFile })
	if err := index.reading(rules).run(ctx, "checkout-index", "-z", "--stdin"); err != nil {
		return nil, err
	}
	return Checkout{Root: index.root, GitDir: s.Repo.CommonDir}.ignored(ctx, names)
}
