package workspace

import (
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/git"
)

// baseline is the entries of "before", sorted by name.
type baseline []entry

// among returns the entries that have one of the names.
func (b baseline) among(names ...string) []entry {
	var found []entry
	for _, name := range names {
		if i, ok := slices.BinarySearchFunc(b, name, func(e entry, name string) int { return strings.Compare(e.name, name) }); ok {
			found = append(found, b[i])
		}
	}
	return found
}

// untouched reports whether a scan shows that there is nothing to put back.
// Where a scan might miss a change, or the rules for what to ignore have changed, it says no.
func (s *store) untouched(ctx context.Context, before state, p policy) bool {
	if !before.exact {
		return false
	}
	now, err := s.scanWith(ctx, before.focus)
	if err != nil || !now.exact || !slices.Equal(now.ignore, before.ignore) || !slices.Equal(now.unreadable, before.unreadable) {
		return false
	}
	disk := newDisk(s.Repo.Root)
	return restamped("", before.top, now.top, func(name string, was *node) bool {
		if allowed := !p.forbids(strings.TrimPrefix(name, s.Prefix), was == nil); allowed || was == nil {
			return allowed
		}
		// It is read again, since only the first write through a memory map moves a stamp.
		same, _ := disk.holds(entry{mode: was.mode, id: was.id, name: name})
		return same
	})
}

// compare returns "before", and the sorted names that must be put back. It consults
// nothing that an agent can set in the repository: no index, config or ignore file.
func (s *store) compare(ctx context.Context, g *guard, p policy) (baseline, []string, error) {
	before, added, err := s.survey(ctx, g)
	if err != nil {
		return nil, nil, err
	}
	changed, disk := map[string]bool{}, newDisk(s.Repo.Root)
	for _, name := range added {
		_, unreadable := slices.BinarySearch(g.Unreadable, name)
		if unreadable || !p.forbids(strings.TrimPrefix(name, s.Prefix), true) {
			continue
		}
		info, err := disk.lstat(name)
		if err != nil {
			return nil, nil, err
		}
		if mode := gitMode(info); mode != "" && !reserved(name, mode) {
			changed[name] = true
		}
	}
	for _, e := range before {
		if !p.forbids(strings.TrimPrefix(e.name, s.Prefix), false) {
			continue
		}
		same, err := disk.holds(e)
		if err == nil && !same {
			changed[e.name] = true
			err = disk.obstacles(e.name, changed)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return before, sortedKeys(changed), nil
}

// survey returns "before", and the files on disk that it lacks and did not ignore.
func (s *store) survey(ctx context.Context, g *guard) (before baseline, added []string, err error) {
	index, err := s.verified(ctx, g.Tree)
	if err != nil {
		return nil, nil, err
	}
	entered := map[string]bool{}
	for first := true; ; first = false {
		entries, err := listIndex(ctx, index, untracked(s.Prefix, "--exclude-from="+s.file(guardIgnore))...)
		if err != nil {
			return nil, nil, err
		}
		// git stops at a nested repository unless the index has something inside it.
		var decoys []entry
		for _, e := range entries {
			switch {
			case e.tracked():
				if first {
					before = append(before, e)
				}
			case !strings.HasSuffix(e.name, "/"):
				added = append(added, e.name)
			case !entered[e.name]:
				entered[e.name] = true
				decoys = append(decoys, entry{mode: git.ModeFile, id: g.Tree, name: e.name + rand.Text()})
			}
		}
		if len(decoys) == 0 {
			return before, added, nil
		}
		if err := put(ctx, index, decoys); err != nil {
			return nil, nil, err
		}
	}
}

// verified returns an index that holds a tree. It hashes the tree again, since an agent can write to git's objects.
func (s *store) verified(ctx context.Context, tree string) (git.Command, error) {
	index := s.scratchIndex("survey")
	lines, err := s.raw.Items(ctx, "ls-tree", "-r", "-z", "--full-tree", tree)
	if err == nil {
		err = index.Reading(lines).Run(ctx, "update-index", "-z", "--index-info")
	}
	if err != nil {
		return index, err
	}
	again, err := index.Line(ctx, "write-tree", "--missing-ok")
	if err == nil && again != tree {
		err = fmt.Errorf("the objects of the tree %s were altered", tree)
	}
	return index, err
}

// obstacles adds to found the files that must go before name can be written:
// one in the place of a folder above it, or all those in a folder in its place.
func (d *disk) obstacles(name string, found map[string]bool) error {
	for folder := path.Dir(name); !d.folders[folder]; folder = path.Dir(folder) {
		if info, err := d.lstat(folder); err != nil {
			return err
		} else if info != nil && !info.IsDir() {
			found[folder] = true
		}
	}
	if info, err := d.lstat(name); info == nil || !info.IsDir() {
		return err
	}
	return filepath.WalkDir(d.abs(name), func(file string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("a folder took the place of %q: %w", name, err)
		case e.IsDir() && reserved(e.Name(), ""):
			return fs.SkipDir
		case !e.IsDir() && !reserved(e.Name(), ""):
			found[name+filepath.ToSlash(strings.TrimPrefix(file, d.abs(name)))] = true
		}
		return nil
	})
}
