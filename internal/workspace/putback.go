package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/git"
)

// putBack makes the changed paths, which have been saved, as they were before.
// A nested repository that stands in the way is moved to the folder aside.
func (s *store) putBack(ctx context.Context, before baseline, changed []string, aside string) error {
	disk := newDisk(s.Repo.Root)
	for _, name := range changed {
		if len(before.among(name)) == 0 {
			if err := unlessAbsent(os.Remove(disk.abs(name))); err != nil {
				return err
			}
		}
	}

	root, err := os.OpenRoot(s.Repo.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	entries, batch := before.among(changed...), &files.Batch{Root: root}
	defer batch.Close()
	failed, err := s.raw.Blobs(ctx, idsOf(entries), func(i int, content io.Reader) error { return disk.place(batch, entries[i], content, aside) })
	if err != nil {
		return fmt.Errorf("put back %q: %w", entries[failed].name, err)
	} else if err := batch.Commit(); err != nil {
		return err
	}

	disk = newDisk(s.Repo.Root)
	for _, e := range entries {
		if same, err := disk.holds(e); !same {
			return errors.Join(fmt.Errorf("%q still differs after it was put back", e.name), err)
		}
	}
	return nil
}

func (d *disk) place(batch *files.Batch, e entry, content io.Reader, aside string) error {
	if err := d.makeFolder(path.Dir(e.name)); err != nil {
		return err
	}
	old, err := d.lstat(e.name)
	if old != nil && old.IsDir() {
		err = clearFolder(d.abs(e.name), filepath.Join(aside, "repositories", e.name))
	}
	if err != nil {
		return err
	}
	return batch.Add(e.name, git.FileMode(e.mode), content)
}

func (d *disk) makeFolder(name string) error {
	if d.folders[name] {
		return nil
	}
	if err := d.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	if info, _ := d.lstat(name); info == nil || !info.IsDir() {
		if err := os.Mkdir(d.abs(name), 0o777); err != nil {
			return err
		}
	}
	d.folders[name] = true
	return nil
}

// clearFolder removes a folder whose files have been saved and removed. Only .git
// entries can be left in it; no patch can hold those, so then it is moved aside.
func clearFolder(folder, aside string) error {
	empty := true
	err := filepath.WalkDir(folder, func(_ string, e fs.DirEntry, err error) error {
		empty = empty && err == nil && e.IsDir()
		return err
	})
	switch {
	case err != nil:
		return err
	case empty:
		return os.RemoveAll(folder)
	}
	if err := os.MkdirAll(filepath.Dir(aside), 0o700); err != nil {
		return err
	}
	return os.Rename(folder, aside)
}

// dropDrafts removes what a killed putBack left beside the names.
func (s *store) dropDrafts(names []string) error {
	disk := newDisk(s.Repo.Root)
	for _, name := range names {
		draft := files.DraftOf(name)
		if info, _ := disk.lstat(draft); info != nil {
			if err := os.Remove(disk.abs(draft)); err != nil {
				return err
			}
		}
	}
	return nil
}
