package workspace

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/git"
)

// A Span is the change from one snapshot to another.
type Span struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (s Span) reverse() Span { return Span{s.To, s.From} }

// A delta is one name on both sides of a Span. A side that lacks it has git.ModeNone.
type delta struct{ from, to entry }

// trees works on snapshots alone, so it serves after a worktree has been removed.
func (s *store) trees() git.Command {
	g := s.raw
	g.Dir = s.scratch
	return g
}

// deltas lists what a span changes, sorted by name.
func (s *store) deltas(ctx context.Context, span Span) (list []delta, err error) {
	changes, err := s.trees().Changes(ctx, span.From, span.To)
	for _, c := range changes {
		list = append(list, delta{entry{mode: c.OldMode, id: c.OldID, name: c.Name}, entry{mode: c.Mode, id: c.ID, name: c.Name}})
	}
	return list, err
}

// indexOf returns a scratch index that holds a tree.
func (s *store) indexOf(ctx context.Context, tree string) (git.Command, error) {
	index := s.trees().WithIndex(filepath.Join(s.scratch, "tree"))
	return index, index.Run(ctx, "read-tree", "--end-of-options", tree)
}

// amend returns a tree with entries put in or, for git.ModeNone, taken out.
func (s *store) amend(ctx context.Context, tree string, entries []entry) (string, error) {
	if len(entries) == 0 {
		return tree, nil
	}
	index, err := s.indexOf(ctx, tree)
	if err == nil {
		err = put(ctx, index, entries)
	}
	if err != nil {
		return "", err
	}
	return index.Line(ctx, "write-tree")
}

// replay makes a span's change to a tree, line by line and across renames, and names the paths where it cannot.
func (s *store) replay(ctx context.Context, span Span, onto string) (tree string, conflicts []string, err error) {
	m, err := s.trees().Merge(ctx, span.From, onto, span.To)
	if err != nil { // git before 2.38 has no such merge, and later ones abort on some renames that meet a folder
		return s.replayFiles(ctx, span, onto)
	}
	for _, name := range m.Conflicts { // git moves a file aside for a folder, under the label of its side
		conflicts = append(conflicts, strings.TrimSuffix(strings.TrimSuffix(name, "~"+m.Labels[0]), "~"+m.Labels[1]))
	}
	return m.Tree, slices.Compact(conflicts), nil
}

// replayFiles is replay by whole files: a name is a conflict if the tree has another
// change to it, or has put a file above it or a folder in its place.
func (s *store) replayFiles(ctx context.Context, span Span, onto string) (tree string, conflicts []string, err error) {
	wanted, err := s.deltas(ctx, span)
	if err != nil {
		return "", nil, err
	}
	since, err := s.deltas(ctx, Span{span.From, onto})
	if err != nil {
		return "", nil, err
	}
	changed, folders := map[string]entry{}, map[string]bool{}
	for _, d := range since {
		changed[d.to.name] = d.to
		for dir := path.Dir(d.to.name); dir != "." && d.to.mode != git.ModeNone; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	var taken []entry
	for _, d := range wanted {
		other, both := changed[d.to.name]
		if both && other.mode == d.to.mode && other.id == d.to.id {
			continue
		}
		clash := both || folders[d.to.name]
		for dir := path.Dir(d.to.name); dir != "." && !clash; dir = path.Dir(dir) {
			above, found := changed[dir]
			clash = found && above.mode != git.ModeNone
		}
		if clash {
			conflicts = append(conflicts, d.to.name)
		} else {
			taken = append(taken, d.to)
		}
	}
	tree, err = s.amend(ctx, onto, taken)
	return tree, conflicts, err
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
		if d.from.mode == git.ModeNone {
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
	files, err := index.Items(ctx, "ls-files", "-z")
	if err != nil {
		return nil, err
	}
	if index.Dir, err = os.MkdirTemp(s.scratch, ""); err != nil {
		return nil, err
	}
	rules := slices.DeleteFunc(files, func(name string) bool { return path.Base(name) != ignoreFile })
	if err := index.Reading(rules).Run(ctx, "checkout-index", "-z", "--stdin"); err != nil {
		return nil, err
	}
	return ignored(ctx, gitAt(s.Repo.CommonDir, index.Dir), names)
}
