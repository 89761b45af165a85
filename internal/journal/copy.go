package journal

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// CopyTo writes the database as it is at one instant into an empty folder, while runs go on.
// It then calls copyFolders: whatever the copy refers to is on disk by then. A run
// that is removed before that returns may have lost its files, so it leaves the copy too.
func (s *Store) CopyTo(dir string, copyFolders func() error) error {
	path := filepath.Join(dir, filepath.Base(s.path))
	if _, err := s.db.Exec("VACUUM INTO ?", path); err != nil {
		return s.wrap(err)
	}
	if err := errors.Join(os.Chmod(path, 0o600), copyFolders()); err != nil {
		return err
	}
	copied, err := Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(copied.keepOnlyRunsOf(s), copied.Close(), os.Remove(path+".lock"), os.Remove(filepath.Join(dir, ".gitignore")))
}

func (s *Store) keepOnlyRunsOf(original *Store) error {
	ids := func(of *Store) ([]string, error) {
		return selectAll(of, func(id *string) []any { return []any{id} }, "SELECT id FROM runs ORDER BY id")
	}
	then, err := ids(s)
	now, unread := ids(original)
	_, unset := s.db.Exec("PRAGMA journal_mode=WAL") // which VACUUM INTO does not carry over
	if err := errors.Join(err, unread, unset); err != nil {
		return err
	}
	return s.Remove(slices.DeleteFunc(then, func(id string) bool {
		_, there := slices.BinarySearch(now, id)
		return there
	}))
}
