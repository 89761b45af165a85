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

	"github.com/fleet/fleet/internal/git"
)

// draftName is where a file is written, in its own folder, before it takes its place.
const draftName = ".fleet-put-back"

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

	entries := before.among(changed...)
	failed, err := s.raw.Blobs(ctx, idsOf(entries), func(i int, content io.Reader) error { return disk.place(entries[i], content, aside) })
	if err != nil {
		return fmt.Errorf("put back %q: %w", entries[failed].name, err)
	}

	disk = newDisk(s.Repo.Root)
	for _, e := range entries {
		if same, err := disk.holds(e); !same {
			return errors.Join(fmt.Errorf("%q still differs after it was put back", e.name), err)
		}
	}
	return nil
}

// place writes an entry by renaming, so never through a link, symbolic or hard.
func (d *disk) place(e entry, content io.Reader, aside string) error {
	if err := d.makeFolder(path.Dir(e.name)); err != nil {
		return err
	}
	file, draft := d.abs(e.name), d.abs(path.Join(path.Dir(e.name), draftName))
	old, err := d.lstat(e.name)
	if err != nil {
		return err
	}
	if err := writeDraft(draft, e.mode, content, old); err != nil {
		return err
	}
	if old != nil && old.IsDir() {
		if err := clearFolder(file, filepath.Join(aside, "repositories", e.name)); err != nil {
			return err
		}
	}
	return os.Rename(draft, file)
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

// writeDraft keeps the permissions of the old file, which git does not record,
// unless it is of another mode.
func writeDraft(draft, mode string, content io.Reader, old fs.FileInfo) error {
	if err := unlessAbsent(os.Remove(draft)); err != nil {
		return err
	}
	switch mode {
	case git.ModeLink:
		target, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return os.Symlink(string(target), draft)
	case gitMode(old):
		if err := createFile(draft, 0o600, content); err != nil {
			return err
		}
		return os.Chmod(draft, old.Mode().Perm()|0o400)
	case git.ModeExecutable:
		return createFile(draft, 0o777, content)
	}
	return createFile(draft, 0o666, content)
}

// createFile writes and syncs a file that must not exist yet, even as a link.
func createFile(file string, perm os.FileMode, content io.Reader) error {
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Sync(), f.Close())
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
		draft := path.Join(path.Dir(name), draftName)
		if info, _ := disk.lstat(draft); info != nil {
			if err := os.Remove(disk.abs(draft)); err != nil {
				return err
			}
		}
	}
	return nil
}
