package worktree

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/git"
)

// A Spare is the files of a worktree that was removed. A worktree that is made
// from it writes only those that differ, and keeps nothing else of it.
type Spare struct {
	dir string
	// Snapshot says what the files hold, once they are the new worktree's. Agents can write where they lie meanwhile.
	Snapshot func(Worktree) (tree string, err error)
}

// sparePrefix begins the names of a run's spares. They lie in git's folder, where no test runner looks.
func sparePrefix(run string) string { return "fleet-spare-" + run + "-" }

// Retire is Remove, but keeps the worktree's files if it can. Otherwise it returns nil.
func (r Repo) Retire(ctx context.Context, name, run string) (spare *Spare, err error) {
	if w, err := read(r.gitDirOf(name)); err == nil {
		dir := filepath.Join(r.CommonDir, sparePrefix(run)+rand.Text())
		if os.Rename(w.Root, dir) == nil {
			spare = &Spare{dir: dir}
		}
	}
	return spare, r.Remove(ctx, name)
}

// DropSpares removes a run's spares, with those that a crash left.
func (r Repo) DropSpares(run string) error {
	entries, err := os.ReadDir(r.CommonDir)
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), sparePrefix(run)) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(r.CommonDir, e.Name())))
		}
	}
	return err
}

// reuse fills a worktree that is empty from a spare.
func (r Repo) reuse(ctx context.Context, w Worktree, spare *Spare, tree string) (err error) {
	link, err := os.ReadFile(filepath.Join(w.Root, ".git"))
	if err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(w.Root), os.Rename(spare.dir, w.Root)); err != nil {
		return err
	}
	defer func() {
		if err != nil { // what went wrong may also keep it from being removed
			_ = os.Rename(w.Root, spare.dir)
		}
	}()
	if info, err := os.Lstat(w.Root); err != nil || !info.IsDir() {
		return errors.New("the spare is no folder")
	}
	root, err := os.OpenRoot(w.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := errors.Join(root.RemoveAll(".git"), root.WriteFile(".git", link, 0o666)); err != nil {
		return err
	}
	if err := r.run(ctx, "reset", "--quiet"); err != nil {
		return err
	}
	holds, err := spare.Snapshot(w)
	if err != nil {
		return err
	}
	return r.refill(ctx, root, holds, tree)
}

// refill makes a working tree that holds one snapshot hold another and nothing else, not even what git ignores.
func (r Repo) refill(ctx context.Context, root *os.Root, holds, tree string) error {
	stale, err := r.changed(ctx, holds, tree)
	if err != nil {
		return err
	}
	entries, err := r.git().Items(ctx, "ls-tree", "-r", "-z", "--end-of-options", tree)
	if err != nil {
		return err
	}
	files, sound := make([]git.Change, len(entries)), make(map[string]bool, len(entries))
	for i, entry := range entries {
		about, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(about)
		files[i], sound[name] = git.Change{Name: name, Mode: fields[0], ID: fields[2]}, !stale[name]
		for dir := path.Dir(name); dir != "." && !sound[dir+"/"]; dir = path.Dir(dir) {
			sound[dir+"/"] = true
		}
	}
	kept, err := prune(root, sound)
	if err != nil {
		return err
	}
	if err := r.write(ctx, root, slices.DeleteFunc(files, func(c git.Change) bool { return kept[c.Name] }), true); err != nil {
		return err
	}
	changes, err := r.git().Changes(ctx, "HEAD", tree)
	for _, c := range changes {
		if c.OldMode == git.ModeSubmodule && c.Mode == git.ModeNone { // without its folder, git takes it for deleted
			err = errors.Join(err, root.MkdirAll(c.Name, 0o777))
		}
	}
	return err
}

// prune keeps the sound files and folders, whose names end in "/", if they are as git would make them. It returns the files.
func prune(root *os.Root, sound map[string]bool) (kept map[string]bool, err error) {
	kept = make(map[string]bool, len(sound))
	return kept, fs.WalkDir(root.FS(), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || name == "." || name == ".git" {
			return err
		}
		switch info, err := e.Info(); {
		case err != nil:
			return err
		case e.IsDir() && sound[name+"/"] && info.Mode()&0o700 == 0o700:
			return nil
		case !e.IsDir() && sound[name] && info.Mode()&0o600 == 0o600 && !hasOtherNames(info):
			kept[name] = true
			return nil
		}
		if err := root.RemoveAll(name); err != nil || !e.IsDir() {
			return err
		}
		return fs.SkipDir
	})
}
