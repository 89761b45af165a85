package worktree

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fleet/fleet/internal/files"
)

const modules = "node_modules"

// Furnish gives a new worktree what git does not carry over from another working
// tree: a link to its node_modules, and copies of the files and folders that
// match the globs. It replaces nothing, so it is safe to repeat.
func (r Repo) Furnish(from Repo, globs []string, linkModules bool) error {
	to, err := os.OpenRoot(r.Dir())
	if err != nil {
		return err
	}
	defer to.Close()
	if target, err := filepath.EvalSymlinks(filepath.Join(from.Dir(), modules)); linkModules && err == nil && !files.Exists(filepath.Join(r.Dir(), modules)) {
		// The usual rule, which ends in a slash, does not match a link.
		if err := errors.Join(r.exclude(r.Prefix+modules), to.Symlink(target, modules)); err != nil {
			return err
		}
	}
	source := ownFiles{os.DirFS(from.Dir()).(fs.ReadDirFS)}
	for _, glob := range globs {
		if glob = path.Clean(glob); !fs.ValidPath(glob) {
			return fmt.Errorf("worktrees.copy: %q is not within the workspace", glob)
		}
		err := doublestar.GlobWalk(source, glob, func(name string, _ fs.DirEntry) error {
			return fs.WalkDir(source, name, func(name string, e fs.DirEntry, err error) error {
				if _, absent := to.Lstat(name); err != nil || e.IsDir() || !errors.Is(absent, fs.ErrNotExist) {
					return err
				}
				return copyFile(to, name, filepath.Join(from.Dir(), name), e)
			})
		}, doublestar.WithNoFollow())
		if err != nil {
			return fmt.Errorf("worktrees.copy: %q: %w", glob, err)
		}
	}
	return nil
}

// ownFiles lists nothing in git's folder, or in another working tree.
type ownFiles struct{ fs.ReadDirFS }

func (f ownFiles) ReadDir(name string) ([]fs.DirEntry, error) {
	if _, err := fs.Stat(f.ReadDirFS, path.Join(name, ".git")); err == nil && name != "." || strings.EqualFold(name, ".git") {
		return nil, nil
	}
	return f.ReadDirFS.ReadDir(name)
}

func copyFile(to *os.Root, name, source string, e fs.DirEntry) error {
	info, err := e.Info()
	if err := errors.Join(err, to.MkdirAll(path.Dir(name), 0o777)); err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(source)
		return errors.Join(err, to.Symlink(target, name))
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	draft := files.DraftOf(name)
	_ = to.Remove(draft) // what a crash left; if it stays, the next line says so
	out, err := to.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	if err := errors.Join(err, out.Close()); err != nil {
		return err
	}
	return to.Rename(draft, name)
}
