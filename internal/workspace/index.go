package workspace

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/fleet/fleet/internal/git"
)

// entry is a line of `git ls-files`. An untracked one has only a tag and a name,
// which ends in "/" for a nested repository.
type entry struct {
	tag            byte
	mode, id, name string
}

// Tags of entries.
const (
	tagPlain  = 'H' // tracked and merged, with no flag that stops git from looking
	tagSparse = 'S'
)

func (e entry) tracked() bool { return e.mode != "" }

// listIndex lists the index, and whatever else the arguments ask for.
func listIndex(ctx context.Context, g git.Command, args ...string) ([]entry, error) {
	lines, err := g.Items(ctx, append([]string{"ls-files", "-z", "-v", "--stage"}, args...)...)
	if err != nil {
		return nil, err
	}
	entries := make([]entry, len(lines))
	for i, line := range lines {
		e := entry{tag: line[0], name: line[2:]}
		if e.tag != '?' && e.tag != 'K' {
			e.mode, line, _ = strings.Cut(e.name, " ")
			e.id, line, _ = strings.Cut(line, " ")
			_, e.name, _ = strings.Cut(line, "\t")
		}
		entries[i] = e
	}
	return entries, nil
}

// untracked are the arguments that add untracked files to a listing. Only
// --killed shows a nested repository that took the place of a tracked file.
func untracked(prefix string, rules ...string) []string {
	args := append([]string{"--others", "--killed"}, rules...)
	if prefix != "" {
		args = append(args, "--", ":(literal)"+prefix)
	}
	return args
}

func idsOf(entries []entry) []string {
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = e.id
	}
	return ids
}

// put adds entries to the index as they are given.
func put(ctx context.Context, g git.Command, entries []entry) error {
	lines := make([]string, len(entries))
	for i, e := range entries {
		lines[i] = e.mode + " " + e.id + "\t" + e.name
	}
	return g.Reading(lines).Run(ctx, "update-index", "-z", "--index-info")
}

// update drops some names from the index, then reads others into it from the disk.
func update(ctx context.Context, g git.Command, drop, read []string) error {
	if len(drop) > 0 {
		if err := g.Reading(drop).Run(ctx, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
			return err
		}
	}
	if len(read) == 0 {
		return nil
	}
	return g.Reading(read).Run(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
}

func (s *store) scratchIndex(name string) git.Command {
	return s.raw.WithIndex(filepath.Join(s.scratch, name))
}
