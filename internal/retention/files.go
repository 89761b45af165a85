package retention

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// staleAfter is far longer than a run takes to get into the journal.
const staleAfter = time.Hour

func changed(path string) time.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Now()
	}
	return info.ModTime()
}

func isStale(path string) bool { return time.Since(changed(path)) > staleAfter }

// removeStaleFiles removes the logs of launches that were killed, and the locks of checkouts that nobody holds.
func (p *pass) removeStaleFiles() (err error) {
	for _, pattern := range []string{"runs/launch-*.log", "checkouts/*.lock"} {
		names, _ := fs.Glob(os.DirFS(p.home), pattern) // the patterns are sound
		for _, name := range names {
			err = errors.Join(err, p.removeIfStale(filepath.Join(p.home, name)))
		}
	}
	return err
}

func (p *pass) removeIfStale(path string) error {
	if !isStale(path) {
		return nil
	}
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	if free, _ := lock.TryLock(); !free {
		return nil
	}
	removal := Removal{What: "file", Path: path, Why: "stale", Bytes: measure(path).bytes}
	err := p.remove(path)
	if err == nil {
		p.report.Removed = append(p.report.Removed, removal)
	}
	return err
}

// remove deletes files and folders, even those that were left read-only, as a module cache is.
func (p *pass) remove(paths ...string) (err error) {
	for _, path := range paths {
		if p.DryRun || os.RemoveAll(path) == nil {
			continue
		}
		_ = filepath.WalkDir(path, func(name string, e fs.DirEntry, err error) error {
			if err == nil && e.IsDir() {
				_ = os.Chmod(name, 0o700) // the removal says what is wrong
			}
			return nil
		})
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err
}
