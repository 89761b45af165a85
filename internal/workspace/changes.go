package workspace

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// Changes are what one party did to a workspace that others changed in between.
type Changes struct {
	Spans  []Span   // oldest first
	Except []string // absolute paths of files that do not count
}

// spansOf joins the spans that follow one another, and leaves out what does not count.
func (s *store) spansOf(ctx context.Context, c Changes) (spans []Span, err error) {
	for _, span := range c.Spans {
		if n := len(spans); n > 0 && spans[n-1].To == span.From {
			spans[n-1].To = span.To
		} else {
			spans = append(spans, span)
		}
	}
	for i := 0; i < len(spans) && err == nil; i++ {
		spans[i], err = s.counted(ctx, spans[i], c.Except)
	}
	return spans, err
}

// Compose returns changes, of at least one span, as a single one from where the
// first begins. Mixed names the files in which they build on the lines of
// others, whose edits to those files are therefore in it too.
func (w *Workspace) Compose(ctx context.Context, c Changes) (whole Span, mixed []string, err error) {
	err = w.use(ctx, "compare snapshots of", func(s *store) error {
		spans, err := s.spansOf(ctx, c)
		if err != nil {
			return err
		}
		whole = spans[0]
		for _, span := range spans[1:] {
			merged, conflicts, err := s.replay(ctx, span, whole.To)
			if err == nil && conflicts != nil {
				merged, err = s.takeFrom(ctx, span.To, merged, conflicts)
			}
			if err != nil {
				return err
			}
			whole.To, mixed = merged, append(mixed, conflicts...)
		}
		return nil
	})
	slices.Sort(mixed)
	return whole, slices.Compact(mixed), err
}

// takeFrom returns a merged tree with its conflicts as they are in another.
func (s *store) takeFrom(ctx context.Context, source, merged string, conflicts []string) (string, error) {
	deltas, err := s.deltas(ctx, Span{merged, source})
	if err != nil {
		return "", err
	}
	var taken []entry
	for _, d := range deltas {
		if slices.ContainsFunc(conflicts, func(name string) bool { return d.to.name == name || strings.HasPrefix(d.to.name, name+"~") }) {
			taken = append(taken, d.to)
		}
	}
	return s.amend(ctx, merged, taken)
}

// A FileChange is what a span does to one file. Paths start at the checkout's root.
type FileChange struct {
	Path    string `json:"path"`
	Status  string `json:"status"`         // added, modified, deleted or renamed
	From    string `json:"from,omitempty"` // its name before it was renamed
	Added   int    `json:"added"`          // lines
	Deleted int    `json:"deleted"`
	Binary  bool   `json:"binary,omitempty"`
}

// Files lists what a span changes.
func (w *Workspace) Files(ctx context.Context, span Span) (files []FileChange, err error) {
	err = w.use(ctx, "compare snapshots of", func(s *store) error {
		items, err := s.trees().Items(ctx, "diff-tree", "-r", "-z", "--find-renames", "--raw", "--numstat", "--end-of-options", span.From, span.To, "--")
		if err != nil {
			return err
		}
		for ; len(items) > 0 && items[0][0] == ':'; items = items[2:] {
			f := FileChange{Path: items[1], Status: "modified"}
			switch strings.Fields(items[0])[4][0] {
			case 'A':
				f.Status = "added"
			case 'D':
				f.Status = "deleted"
			case 'R':
				f, items = FileChange{Path: items[2], Status: "renamed", From: items[1]}, items[1:]
			}
			files = append(files, f)
		}
		for i := range files {
			f, counts := &files[i], strings.Split(items[0], "\t")
			f.Added, _ = strconv.Atoi(counts[0])
			f.Deleted, _ = strconv.Atoi(counts[1])
			if f.Binary, items = counts[0] == "-", items[1:]; f.From != "" {
				items = items[2:]
			}
		}
		return nil
	})
	return files, err
}

// Patch returns a span as `git apply` takes it, with paths from the checkout's
// root. Without binary, it only names the binary files.
func (w *Workspace) Patch(ctx context.Context, span Span, binary bool) (patch string, err error) {
	err = w.use(ctx, "compare snapshots of", func(s *store) error {
		format := "--patch"
		if binary {
			format = "--binary"
		}
		patch, err = s.trees().Output(ctx, "diff-tree", format, "--find-renames", "--end-of-options", span.From, span.To, "--")
		return err
	})
	return patch, err
}

// Keep shields trees of the same repository from `git gc`, for as long as the run's snapshots.
func (w *Workspace) Keep(ctx context.Context, trees ...string) error {
	return w.use(ctx, "keep snapshots of", func(s *store) error { return s.keepAll(ctx, trees...) })
}

func keptName(tree string) string { return "kept." + tree }

func (s *store) keepAll(ctx context.Context, trees ...string) (err error) {
	for i := 0; i < len(trees) && err == nil; i++ {
		err = s.keep(ctx, keptName(trees[i]), trees[i])
	}
	return err
}
